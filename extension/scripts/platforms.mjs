// Builds the binary and the .vsix for one platform. Both hold the bundles, which importing build.mjs makes.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { root } from "./build.mjs";
import { notices, noticesFile } from "./notices.mjs";

/** Go's names for each of VS Code's platforms. */
const platforms = {
  "linux-x64": { GOOS: "linux", GOARCH: "amd64" },
  "linux-arm64": { GOOS: "linux", GOARCH: "arm64" },
  "darwin-x64": { GOOS: "darwin", GOARCH: "amd64" },
  "darwin-arm64": { GOOS: "darwin", GOARCH: "arm64" },
  "win32-x64": { GOOS: "windows", GOARCH: "amd64" },
  "win32-arm64": { GOOS: "windows", GOARCH: "arm64" },
};
const shipped = ["dist/extension.js", "dist/webview", "extension/media"];

export const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
export const targets = Object.keys(platforms);
export const thisTarget = `${process.platform}-${process.arch}`;

export function exitIfUnknown(target) {
  if (targets.includes(target)) return;
  console.error(`error: unknown target "${target}". Choose one of ${targets.join(", ")}.`);
  process.exit(2);
}

/** Calls use with an empty folder, which is removed afterwards. */
export async function withScratch(use) {
  const folder = mkdtempSync(join(tmpdir(), "autodev-build-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Returns the path of the binary that it builds in folder, beside its notices. */
export function buildBinary(target, folder, flags = []) {
  const binary = join(folder, target.startsWith("win32") ? "autodev.exe" : "autodev");
  const env = { ...process.env, ...platforms[target], CGO_ENABLED: "0" };
  execFileSync("go", ["build", ...flags, "-ldflags=-s -w", "-o", binary, "./sidecar/cmd/autodev"], {
    cwd: root,
    env,
    stdio: "inherit",
  });
  writeFileSync(join(folder, noticesFile), notices(env));
  return binary;
}

export function buildVsix(target, binary, out) {
  return withScratch(async (stage) => {
    cpSync(binary, join(stage, "bin", basename(binary)));
    cpSync(join(dirname(binary), noticesFile), join(stage, noticesFile));
    for (const path of shipped) cpSync(join(root, path), join(stage, path), { recursive: true });
    cpSync(join(root, "extension/README.md"), join(stage, "README.md"));
    const files = [...shipped, "bin", "README.md", noticesFile];
    writeFileSync(
      join(stage, "package.json"),
      JSON.stringify({ ...manifest, files, scripts: undefined, devDependencies: undefined }),
    );
    mkdirSync(dirname(out), { recursive: true });
    await createVSIX({
      cwd: stage,
      packagePath: out,
      target,
      dependencies: false,
      allowMissingRepository: true,
      skipLicense: true,
    });
  });
}
