// Paths start at the repository's root, where `npm run lint` runs ESLint.

import js from "@eslint/js";
import globals from "globals";

export default [
  // The modules that lie directly in these two folders are not checked. New ones go in subfolders.
  { ignores: ["workbench/planscope/app/*.js", "workbench/planscope/render/html/viewer/*.js"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-shadow": "error" } },
  { files: ["workbench/planscope/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  {
    files: ["workbench/planscope/app/client/**", "workbench/planscope/render/html/viewer/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "ImportExpression", message: "The loader follows only import statements." },
        {
          selector: "ImportDeclaration[source.value=/^[^.]/]",
          message: "The loader follows only relative paths.",
        },
      ],
    },
  },
];
