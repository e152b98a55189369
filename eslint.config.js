import js from '@eslint/js';
import regexp from 'eslint-plugin-regexp';
import globals from 'globals';
import typescript from 'typescript-eslint';
import importOrder from './scripts/import-order.js';

export default typescript.config(
  { ignores: ['dist', '.tap', '.cache', 'perf/corpus', 'test/fixtures'] },
  js.configs.recommended,
  typescript.configs.recommended,
  regexp.configs['flat/recommended'],
  {
    languageOptions: { globals: globals.node },
    rules: {
      // Terminal control characters are what Weir cleans up, and their standard defines them by ranges of ASCII.
      'no-control-regex': 'off',
      'regexp/no-obscure-range': 'off',
    },
  },
  {
    files: ['src/**/*.ts'],
    plugins: { weir: { rules: { 'import-order': importOrder } } },
    rules: {
      'weir/import-order': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // Patterns run on untrusted output, so none may take more than linear time.
      'regexp/no-super-linear-backtracking': ['error', { report: 'potential' }],
      'regexp/no-super-linear-move': 'error',
    },
  },
  { files: ['src/**/*.cts'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  // AssemblyScript has real 64-bit integers.
  { files: ['src/input/assembly/*.ts'], rules: { 'no-loss-of-precision': 'off' } },
);
