import { existsSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lastingCopy } from "./binary";

test("the binary outlives an update, until it has gone unused for a month", async () => {
  const home = mkdtempSync(join(tmpdir(), "autodev-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const [bundled, storage] = [join(home, "autodev"), join(home, "storage")];

  writeFileSync(bundled, "first");
  const [first, again] = await Promise.all([lastingCopy(bundled, storage), lastingCopy(bundled, storage)]);
  expect(again).toBe(first);
  writeFileSync(bundled, "the second");
  const second = await lastingCopy(bundled, storage);
  expect([first, second].map((path) => readFileSync(path, "utf8"))).toEqual(["first", "the second"]);

  for (const copy of [first, second]) utimesSync(dirname(copy), 0, 0);
  await lastingCopy(bundled, storage);
  expect([first, second].map((path) => existsSync(path))).toEqual([false, true]);
});
