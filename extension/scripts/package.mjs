// Builds an installable .vsix that holds the binary.
// Usage: npm run package -- [--target linux-x64] [--out FILE]
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";

/** Go's names for each of VS Code's platforms. */
const targets = {
  "linux-x64": { GOOS: "linux", GOARCH: "amd64" },
  "linux-arm64": { GOOS: "linux", GOARCH: "arm64" },
  "darwin-x64": { GOOS: "darwin", GOARCH: "amd64" },
  "darwin-arm64": { GOOS: "darwin", GOARCH: "arm64" },
  "win32-x64": { GOOS: "windows", GOARCH: "amd64" },
  "win32-arm64": { GOOS: "windows", GOARCH: "arm64" },
};
const shipped = ["dist/extension.js", "dist/webview", "extension/media"];

const root = resolve(import.meta.dirname, "../..");
const { target = `${process.platform}-${process.arch}`, out = join(root, "dist", `autodev-${target}.vsix`) } =
  parseArgs({ options: { target: { type: "string" }, out: { type: "string" } } }).values;
if (!Object.hasOwn(targets, target)) {
  console.error(`error: unknown target "${target}". Choose one of ${Object.keys(targets).join(", ")}.`);
  process.exit(2);
}

// The binary embeds one of the bundles, so they come first.
await import("./build.mjs");

const stage = mkdtempSync(join(tmpdir(), "autodev-vsix-"));
try {
  execFileSync("go", ["build", "-ldflags=-s -w", "-o", join(stage, "bin/"), "./sidecar/cmd/autodev"], {
    cwd: root,
    env: { ...process.env, ...targets[target], CGO_ENABLED: "0" },
    stdio: "inherit",
  });
  for (const path of shipped) cpSync(join(root, path), join(stage, path), { recursive: true });
  cpSync(join(root, "extension/README.md"), join(stage, "README.md"));
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const files = [...shipped, "bin", "README.md"];
  writeFileSync(
    join(stage, "package.json"),
    JSON.stringify({ ...manifest, files, scripts: undefined, devDependencies: undefined }),
  );
  mkdirSync(dirname(resolve(out)), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath: resolve(out),
    target,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
} finally {
  rmSync(stage, { recursive: true });
}
