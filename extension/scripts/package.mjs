// Builds an installable .vsix that holds the binary.
// Usage: npm run package -- [--target linux-x64] [--out FILE]
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildBinary, buildVsix, exitIfUnknown, root, thisTarget, withScratch } from "./platforms.mjs";

const options = { target: { type: "string" }, out: { type: "string" } };
const { target = thisTarget, out = join(root, "dist", `autodev-${target}.vsix`) } = parseArgs({
  options,
}).values;
exitIfUnknown(target);

await import("./build.mjs");
await withScratch((folder) => buildVsix(target, buildBinary(target, folder), resolve(out)));
