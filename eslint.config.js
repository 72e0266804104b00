import js from "@eslint/js";
import globals from "globals";

export default [
  {ignores: ["build*/", ".conda/"]},
  js.configs.recommended,
  {
    languageOptions: {globals: globals.browser},
    rules: {"eqeqeq": "error", "no-var": "error", "prefer-const": "error", "max-len": ["error", 120]},
  },
  {files: ["tests/**", "scripts/**", "benchmarks/**", "lab/*.js", "*.js"], languageOptions: {globals: globals.node}},
];
