// Bundles the extension host, the webview, and the page that `autodev serve` embeds.
import { resolve } from "node:path";
import { build } from "esbuild";

export const root = resolve(import.meta.dirname, "../..");

const common = {
  absWorkingDir: root,
  metafile: true,
  bundle: true,
  minify: true,
  logLevel: "warning",
};
const page = { ...common, target: "es2022", loader: { ".ttf": "file" }, assetNames: "[name]" };

const bundles = await Promise.all([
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

const inputs = bundles.flatMap((bundle) => Object.keys(bundle.metafile.inputs));
const folders = inputs.flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);

/** The folders of the npm packages that the bundles hold. */
export const bundledPackages = [...new Set(folders)].sort().map((folder) => resolve(root, folder));
