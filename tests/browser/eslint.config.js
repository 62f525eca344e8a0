// Run from the repository's root, which the paths start from.

import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Names and doc comments must stay text: build nodes with `element`.",
}));

export default [
  { ignores: ["**/vendor/", "**/node_modules/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-eval": "error", "no-restricted-properties": ["error", ...markup] } },
  { files: ["app/**"], languageOptions: { globals: { ...globals.browser, uPlot: "readonly", temml: "readonly" } } },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
