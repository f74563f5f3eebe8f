import { dirname } from "node:path";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const source = ["{src,panel}/**/*.{ts,tsx}"];
const tests = ["**/*.test.{ts,tsx}", "**/testing/**"];

export default defineConfig(
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { eqeqeq: "error", "no-undef": "off" } },
  {
    files: source,
    ignores: tests,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: dirname(import.meta.dirname) },
    },
  },
  {
    files: ["panel/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { name: "vscode", message: "The panel also runs in a browser. Go through its transport." },
      ],
    },
  },
);
