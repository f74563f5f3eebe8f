import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  root: import.meta.dirname,
  cacheDir: "../.cache/vitest",
  // The panel's tests in Chromium run apart, once .ci/editor has installed it.
  test:
    mode === "chromium"
      ? { include: ["panel/testing/*.test.ts"] }
      : { include: ["{src,panel}/**/*.test.{ts,tsx}"], exclude: ["panel/testing/**"] },
}));
