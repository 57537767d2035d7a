import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import page from "./library.html?raw";

const BOOKS = [
  { id: "b1", title: "Frankenstein", author: "Mary Shelley" },
  { id: "b2", title: "The Time Machine", author: "H. G. Wells" },
  { id: "b3", title: "The War of the Worlds", author: "H. G. Wells" },
  { id: "b4", title: "Middlemarch", author: "George Eliot" },
];

const LOANS = [{ title: "Middlemarch", days_left: 6 }];

/** A small lending library on loopback. Its front page starts a session; loans and reservations need that cookie. */
export async function startDemoSite() {
  const cookie = `session=${randomUUID()}`;
  const reserved: string[] = [];

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
    const json = (value: unknown) => response.setHeader("content-type", "application/json").end(JSON.stringify(value));
    const html = (notice: string) =>
      response.setHeader("content-type", "text/html; charset=utf-8").end(page.replace("<!-- notice -->", notice));

    if (pathname === "/") {
      response.setHeader("set-cookie", `${cookie}; HttpOnly`);
      return html("");
    }
    if (pathname === "/api/books") {
      const query = (searchParams.get("q") ?? "").toLowerCase();
      return json(BOOKS.filter(({ title, author }) => `${title} ${author}`.toLowerCase().includes(query)));
    }
    if (request.headers.cookie !== cookie) return response.writeHead(401).end();
    if (pathname === "/api/loans") return json(LOANS);
    if (pathname !== "/reserve" || request.method !== "POST") return response.writeHead(404).end();
    const wanted = new URLSearchParams(await text(request)).get("title");
    const book = BOOKS.find(({ title }) => title === wanted);
    if (!book) return html('<p id="notice" role="alert">We do not have that book.</p>');
    reserved.push(book.title);
    return html(`<p id="notice" role="status">Reserved: ${book.title}</p>`);
  }

  const server = createServer((request, response) => void respond(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://library.localhost:${(server.address() as AddressInfo).port}`,
    reserved,
    close: () => server.close().closeAllConnections(),
  };
}

export type DemoSite = Awaited<ReturnType<typeof startDemoSite>>;
