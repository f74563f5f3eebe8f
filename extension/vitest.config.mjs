import { defineConfig } from "vitest/config";
import { limits } from "./e2e/harness/hang.mjs";

export default defineConfig(({ mode }) => ({
  root: import.meta.dirname,
  cacheDir: "../.cache/vitest",
  test: {
    ...limits,
    // The panel's tests in Chromium run apart, once .ci/editor has installed it.
    ...(mode === "chromium"
      ? { include: ["panel/testing/*.test.ts"] }
      : { include: ["{src,panel}/**/*.test.{ts,tsx}"], exclude: ["panel/testing/**"] }),
  },
}));
