import { defineConfig } from "vitest/config";
import { limits } from "./harness/hang.mjs";

// .ci/editor runs this, inside the sandbox of sidecar/e2e/editor.
export default defineConfig(({ mode }) => ({
  root: import.meta.dirname,
  cacheDir: "../../.cache/vitest",
  test: {
    include: [mode === "screenshots" ? "screenshots.ts" : "*.test.ts"],
    globalSetup: "harness/install.ts",
    reporters: "verbose",
    fileParallelism: false,
    // A file's tests share an editor, and each goes on from the last.
    bail: 1,
    chaiConfig: { truncateThreshold: 0 },
    ...limits,
  },
}));
