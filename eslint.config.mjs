import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2021, sourceType: "script" },
    rules: {
      // The page's scripts share one scope. Only tsc sees them together, so it checks the names.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "max-len": ["error", 100],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
