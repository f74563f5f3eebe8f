// Builds an installable .vsix that holds the binary.
// Usage: npm run package -- [--target linux-x64] [--out FILE]
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { root } from "./build.mjs";
import { buildBinary, buildVsix, exitIfUnknown, thisTarget, withScratch } from "./platforms.mjs";

const options = { target: { type: "string" }, out: { type: "string" } };
const { target = thisTarget, out = join(root, "dist", `autodev-${target}.vsix`) } = parseArgs({
  options,
}).values;
exitIfUnknown(target);

await withScratch((folder) => buildVsix(target, buildBinary(target, folder), resolve(out)));
