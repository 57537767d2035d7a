import { createServer } from "node:net";

createServer((socket) => {
  socket.on("data", (frame) => process.stdout.write(frame));
  process.stdin.on("data", (frame) => socket.write(frame));
}).listen(process.argv[2]);
process.stdin.on("end", () => process.exit(0));
