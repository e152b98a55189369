// Bundles the command. It is CommonJS, since Node's loader of ES modules takes longer than a small run does.
export default {
  input: { weir: 'src/cli/main.ts' },
  platform: 'node',
  // Packages stay outside, but not the scanner, whose name starts with `#`.
  external: /^(?!src\/)[a-z@]/,
  transform: { target: 'node20' },
  output: {
    format: 'cjs',
    strict: true,
    minify: true,
    // Node reads a file that is all ASCII faster, and holds it in half the memory.
    charset: 'ascii',
    dynamicImportInCjs: false,
    dir: 'dist',
    entryFileNames: '[name].cjs',
    // With the hash, a process that outlives an upgrade cannot load a part of the newer Weir.
    chunkFileNames: 'command/[name]-[hash].cjs',
    // All that the default command needs is in one file. Each dynamic import is loaded on use.
    codeSplitting: { groups: [{ name: 'weir', tags: ['$initial'] }] },
  },
};
