// First paint and memory of the page that `autodev serve` shows, at 100,000 posts beside 100.
// Usage: npm run bench:panel -- AUTODEV_BINARY [ROUNDS]
import { spawnSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { longThread } from "./scenes";
import { launch } from "./stage";

const [binary = "autodev", rounds = "15"] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "autodev-panel-"));
const browser = await launch();
const stops: (() => void)[] = [];

async function serve(length: number) {
  const options = {
    cwd: join(scratch, String(length)),
    env: { HOME: join(scratch, "home"), PATH: "/usr/bin:/bin" },
  };
  const team = join(options.cwd, ".autodev");
  mkdirSync(join(team, "participants"), { recursive: true });
  writeFileSync(
    join(team, "participants/builder.md"),
    '---\nprovider: command\ncommand: ["true"]\n---\nSay nothing.\n',
  );
  const run = (...args: string[]) => spawnSync(resolve(binary), args, { ...options, encoding: "utf8" });
  const { dir } = JSON.parse(run("status", "--json").stdout);
  const { posts } = longThread(length);
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, "thread.jsonl"), posts.map((post) => `${JSON.stringify(post)}\n`).join(""));
  // A silent agent soon pauses the run, which leaves its folder as a real one is left.
  const { stdout, stderr } = run("run", "--yes", "Say nothing");
  if (JSON.parse(run("status", "--json").stdout).status !== "paused") throw new Error(stdout + stderr);
  const server = spawn(resolve(binary), ["serve"], { ...options, stdio: ["ignore", "pipe", "inherit"] });
  stops.push(() => server.kill());
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\S+/.exec(line)?.[0];
    if (url) return { url, paint: [] as number[], heap: [] as number[] };
  }
  throw new Error("autodev serve printed no address");
}

/** From navigation to the frame that holds posts, and the heap after a collection. */
async function visit({ url }: { url: string }) {
  const page = await browser.newPage();
  await page.addInitScript(`window.painted = new Promise((done) => new MutationObserver(() => {
    if (document.querySelector('article')) requestAnimationFrame(() => done(performance.now()));
  }).observe(document, { childList: true, subtree: true }))`);
  await page.goto(url);
  const paint = await page.evaluate<number>("painted");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("HeapProfiler.collectGarbage");
  const { usedSize } = await devtools.send("Runtime.getHeapUsage");
  await page.close();
  return { paint, heap: usedSize / 1e6 };
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

try {
  const [short, long] = [await serve(100), await serve(100_000)];
  for (let round = 0; round < Number(rounds); round++) {
    for (const thread of round % 2 ? [short, long] : [long, short]) {
      const { paint, heap } = await visit(thread);
      thread.paint.push(paint);
      thread.heap.push(heap);
    }
  }
  for (const [figure, unit] of [
    ["paint", "ms"],
    ["heap", "MB"],
  ] as const) {
    const [base, measured] = [median(short[figure]), median(long[figure])];
    console.log(
      `${figure}: ${measured.toFixed(1)} ${unit} beside ${base.toFixed(1)} ${unit}, ${(measured / base).toFixed(2)}x`,
    );
  }
} finally {
  for (const stop of stops) stop();
  await browser.close();
  rmSync(scratch, { recursive: true, maxRetries: 5 });
}
