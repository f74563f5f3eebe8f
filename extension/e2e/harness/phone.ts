import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { given, scratch } from "./places";

interface Notification {
  actions?: { label: string; method: string; url: string; body: string }[];
}

/** A real ntfy server on loopback, and the requests that its app would make. */
export class Phone {
  server = "";
  private process: ChildProcess | undefined;

  async start(): Promise<void> {
    const address = `127.0.0.1:${await freePort()}`;
    const config = join(scratch("ntfy"), "server.yml");
    // Polling would soon use up what one visitor may ask.
    const settings = { "listen-http": address, "visitor-request-limit-exempt-hosts": "127.0.0.1" };
    writeFileSync(config, JSON.stringify(settings));
    this.process = spawn(given("NTFY"), ["serve", "--config", config], { stdio: "ignore" });
    this.server = `http://${address}`;
    await expect.poll(async () => (await fetch(`${this.server}/v1/health`)).ok).toBe(true);
  }

  stop(): void {
    this.process?.kill("SIGKILL");
  }

  /** Waits for a notification with this button, and makes exactly the request that the button describes. */
  async press(topic: string, label: string): Promise<void> {
    const find = async () => (await this.buttons(topic)).find((button) => button.label === label);
    await expect.poll(find).toBeDefined();
    const { url, method, body } = (await find())!;
    expect(new URL(url).origin).toBe(this.server);
    expect((await fetch(url, { method, body })).status).toBe(200);
  }

  private async buttons(topic: string) {
    const lines = await (await fetch(`${this.server}/${topic}/json?poll=1`)).text();
    return (lines.match(/.+/g) ?? []).flatMap((line) => (JSON.parse(line) as Notification).actions ?? []);
  }
}

/** ntfy does not say which port it got, so it cannot be left to choose. */
async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}
