import { connect } from "node:net";

// The messages are small and come one at a time, so each arrives in one piece.
const socket = connect(process.argv[2]);
const reply = (id, result) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);

socket.on("data", (frame) => {
  const { id, value } = JSON.parse(frame.toString("utf8", 4));
  reply(id, { content: [{ type: "text", text: JSON.stringify({ value }) }] });
});

function serve({ id, method, params }) {
  if (method === "initialize") {
    const serverInfo = { name: "bare", version: "1" };
    reply(id, { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  }
  if (method === "ping") reply(id, {});
  if (method !== "tools/call") return;
  const frame = Buffer.from(`0000${JSON.stringify({ id, name: params.name, input: params.arguments })}`);
  frame.writeUInt32LE(frame.length - 4);
  socket.write(frame);
}

process.stdin.on("data", (lines) => {
  for (const line of lines.toString().trim().split("\n")) serve(JSON.parse(line));
});
process.stdin.on("end", () => process.exit(0));
