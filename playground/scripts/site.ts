// What the tests and the measurements share: a plain file server for `dist/`, and the Chromium of this computer.

import { existsSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";

import sirv from "sirv";

/** The site must work under any path. */
const PATH = "/some/where";

export async function serveSite(): Promise<{ url: string; server: Server }> {
  const files = sirv(join(import.meta.dirname, "..", "dist"), { dev: true });
  const server = createServer((request, response) => {
    request.url = request.url?.startsWith(PATH) ? request.url.slice(PATH.length) : "/absent";
    files(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}/`, server };
}

/** That of the variable `CHROMIUM`, or one on the `PATH`. With neither, Playwright takes its own. */
export function chromiumPath(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const paths = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? paths.find((path) => existsSync(path));
}
