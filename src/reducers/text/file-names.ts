import type { Kind } from '../../digest/digest.js';

const EXTENSIONS: Partial<Record<Kind, string>> = {
  source:
    'py pyi pyx js mjs cjs jsx ts mts cts tsx vue svelte go rs c h cc cpp cxx hh hpp m mm java kt kts scala groovy gradle ' +
    'cs fs swift dart rb php pl pm lua r jl ex exs erl hs ml clj el lisp zig nim sh bash zsh fish ps1 sql proto graphql ' +
    'tf hcl nix cmake mk css scss less html htm xml yaml yml toml ini cfg conf',
  prose: 'md markdown mdx rst adoc org tex',
  diff: 'diff patch',
  log: 'log out err',
};
const NAMES: [RegExp, Kind][] = [
  [/^(?:(?:gnu)?makefile|dockerfile|gemfile|rakefile|jenkinsfile|justfile|cmakelists\.txt)$/, 'source'],
  [/^(?:readme|license|copying|changelog|contributing|news)(?:\.txt)?$/, 'prose'],
  [/\.log\.\d{1,4}$/, 'log'],
];

export const baseName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);

/** In lower case and without its dot, or '' if there is none. */
export function extensionOf(name: string): string {
  const dot = name.lastIndexOf('.');
  return dot > 0 ? name.slice(dot + 1).toLowerCase() : '';
}

/** The kind that a file's name points to. */
export function kindOfFile(path: string): Kind | undefined {
  const name = baseName(path).toLowerCase();
  const extension = extensionOf(name);
  const byName = NAMES.find(([pattern]) => pattern.test(name))?.[1];
  return byName ?? (Object.keys(EXTENSIONS) as Kind[]).find((kind) => EXTENSIONS[kind]!.split(' ').includes(extension));
}
