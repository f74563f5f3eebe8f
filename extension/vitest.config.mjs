import { defineConfig } from "vitest/config";

export default defineConfig({
  root: import.meta.dirname,
  cacheDir: "../.cache/vitest",
  test: { include: ["{src,panel}/**/*.test.{ts,tsx}"], passWithNoTests: true },
});
