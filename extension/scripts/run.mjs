// Runs a TypeScript script, which Node 20 cannot do by itself. Usage: node run.mjs SCRIPT [ARGUMENT...]
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const [script] = process.argv.splice(2, 1);
const outfile = resolve("dist/scripts", `${basename(script, ".ts")}.mjs`);
await build({
  entryPoints: [script],
  outfile,
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
});
await import(pathToFileURL(outfile).href);
