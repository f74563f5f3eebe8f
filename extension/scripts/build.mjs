// Bundles the extension host, the webview, and the page that `autodev serve` embeds.
import { resolve } from "node:path";
import { build } from "esbuild";

const common = {
  absWorkingDir: resolve(import.meta.dirname, "../.."),
  bundle: true,
  minify: true,
  logLevel: "warning",
};
const page = { ...common, target: "es2022", loader: { ".ttf": "file" }, assetNames: "[name]" };

await Promise.all([
  build({
    ...common,
    entryPoints: ["extension/src/extension.ts"],
    outfile: "dist/extension.js",
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({ ...page, entryPoints: { panel: "./extension/panel/webview" }, outdir: "dist/webview" }),
  build({
    ...page,
    entryPoints: { panel: "./extension/panel/browser" },
    outdir: "sidecar/internal/rpc/web/bundle",
  }),
]);
