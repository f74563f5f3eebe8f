// Builds an archive and a .vsix for each platform, and their checksums, in dist/release/.
// Usage: npm run release -- [TARGET...]
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  cpSync,
  createWriteStream,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import { create as createTar } from "tar";
import { ZipFile } from "yazl";
import { root } from "./build.mjs";
import {
  buildBinary,
  buildVsix,
  exitIfUnknown,
  manifest,
  targets,
  thisTarget,
  withScratch,
} from "./platforms.mjs";

/** The file in which each shell looks for its completions. */
const completionFiles = {
  bash: "autodev.bash",
  zsh: "_autodev",
  fish: "autodev.fish",
  powershell: "autodev.ps1",
};
/** Keeps this machine's paths out of the binaries. */
const buildFlags = ["-trimpath"];
const out = join(root, "dist/release");

const chosen = process.argv.length > 2 ? process.argv.slice(2) : targets;
chosen.forEach(exitIfUnknown);

rmSync(out, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
await withScratch(async (scratch) => {
  const completions = writeCompletions(scratch);
  for (const target of chosen) await release(target, scratch, completions);
});
writeChecksums();
console.log(`AutoDev ${manifest.version} is in ${relative(process.cwd(), out)}.`);

function writeCompletions(scratch) {
  const binary = buildBinary(thisTarget, scratch, buildFlags);
  const folder = join(scratch, "completions");
  mkdirSync(folder);
  for (const [shell, file] of Object.entries(completionFiles)) {
    writeFileSync(join(folder, file), execFileSync(binary, ["completion", shell]));
  }
  return folder;
}

async function release(target, scratch, completions) {
  console.log(`Building for ${target}.`);
  const name = `autodev-${manifest.version}-${target}`;
  const folder = join(scratch, name);
  await buildVsix(target, buildBinary(target, folder, buildFlags), join(out, `${name}.vsix`));
  cpSync(completions, join(folder, "completions"), { recursive: true });
  for (const path of ["README.md", "docs"]) cpSync(join(root, path), join(folder, path), { recursive: true });
  await (target.startsWith("win32")
    ? zip(folder, join(out, `${name}.zip`))
    : tar(folder, join(out, `${name}.tar.gz`)));
}

function tar(folder, file) {
  return createTar({ file, cwd: dirname(folder), gzip: true, portable: true }, [basename(folder)]);
}

function zip(folder, file) {
  const archive = new ZipFile();
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) archive.addFile(path, relative(dirname(folder), path));
  }
  archive.end();
  return pipeline(archive.outputStream, createWriteStream(file));
}

/** In the format that `sha256sum --check` reads. */
function writeChecksums() {
  const line = (name) =>
    `${createHash("sha256")
      .update(readFileSync(join(out, name)))
      .digest("hex")}  ${name}\n`;
  writeFileSync(join(out, "SHA256SUMS"), readdirSync(out).sort().map(line).join(""));
}
