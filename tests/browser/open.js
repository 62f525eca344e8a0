// Starts the program, and opens its page in Chromium.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = folders.flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
  const path = process.env.CHROMIUM ?? found.find(existsSync);
  if (!path) throw new Error("no Chromium on the PATH: install it, or name one in CHROMIUM");
  return path;
}

/** The page of `program view ARGUMENTS`, with the errors that it has reported so far. */
export async function open(program, args, options = {}) {
  const server = spawn(program, ["view", ...args, "--port", "0", "--json"], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const [line] = await once(createInterface({ input: server.stdout }), "line", { signal: AbortSignal.timeout(30_000) });
  const quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({ executablePath: findChromium(), args: quiet });
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1400, height: 800 }, permissions, ...options });
  const errors = [];
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.on("weberror", (error) => errors.push(String(error.error().stack)));
  const page = await context.newPage();
  await page.goto(JSON.parse(line).url);
  const close = async () => {
    await browser.close();
    server.kill();
  };
  return { page, errors, close };
}
