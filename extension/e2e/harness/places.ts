// Where the sandbox has put things.
import { mkdtempSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export function given(name: "VSIX" | "CODE_SERVER" | "CHROMIUM" | "NTFY" | "MODEL_SCRIPT"): string {
  const value = process.env[`EDITOR_TEST_${name}`];
  if (!value) throw new Error("These tests need their sandbox. Run them with .ci/editor.");
  return value;
}

export const repository = resolve(import.meta.dirname, "../../..");
export const screenshots = join(repository, ".cache/screenshots");
export const extensions = join(homedir(), "extensions");

/** A new folder, which the sandbox removes. */
export function scratch(prefix: string): string {
  return mkdtempSync(join(homedir(), `${prefix}-`));
}

/** The binary that the .vsix installed. */
export function binary(): string {
  const folder = readdirSync(extensions).find((name) => name.startsWith("autodev."));
  return join(extensions, folder!, "bin/autodev");
}

/** code-server's launcher would take `node` from PATH, and extensions need the one that it came with. */
export function codeServer(data: string, ...args: string[]): [string, string[]] {
  const prefix = given("CODE_SERVER");
  return [
    join(prefix, "bin/node"),
    [
      join(prefix, "share/code-server/out/node/entry.js"),
      ...["--config", join(data, "config.yaml"), "--user-data-dir", data, "--extensions-dir", extensions],
      ...args,
    ],
  ];
}

export const offline = { ...process.env, EXTENSIONS_GALLERY: "{}" };
