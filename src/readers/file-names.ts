// What a file's name says about its content.
import type { Kind } from '../digest/digest.js';

const EXTENSIONS: Partial<Record<Kind, string>> = {
  source:
    'py pyi pyx js mjs cjs jsx ts mts cts tsx vue svelte go rs c h cc cpp cxx hh hpp m mm java kt kts scala groovy gradle ' +
    'cs fs swift dart rb php pl pm lua r jl ex exs erl hs ml clj el lisp zig nim sh bash zsh fish ps1 sql proto graphql ' +
    'tf hcl nix cmake mk css scss less html htm',
  tree: 'yaml yml toml ini cfg conf properties lock xml pom plist csproj xsd wsdl',
  prose: 'md markdown mdx rst adoc org tex',
  diff: 'diff patch',
  csv: 'csv tsv',
};
const NAMES: [RegExp, Kind][] = [
  [/^(?:(?:gnu)?makefile|dockerfile|gemfile|rakefile|jenkinsfile|justfile|cmakelists\.txt)$/, 'source'],
  [/^(?:readme|license|copying|changelog|contributing|news)(?:\.txt)?$/, 'prose'],
];

const baseName = (path: string): string => path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);

/** A file's extension, in lower case and without its dot, or '' if it has none. */
export function extensionOf(name: string): string {
  const dot = name.lastIndexOf('.');
  const extension = dot > 0 ? name.slice(dot + 1).toLowerCase() : '';
  // The end of a version number is not an extension.
  return /^\d/.test(extension) ? '' : extension;
}

/** The kind that a file's name points to. */
export function kindOfFile(path: string): Kind | undefined {
  const name = baseName(path).toLowerCase();
  const extension = extensionOf(name);
  const byName = NAMES.find(([pattern]) => pattern.test(name))?.[1];
  return byName ?? (Object.keys(EXTENSIONS) as Kind[]).find((kind) => EXTENSIONS[kind]!.split(' ').includes(extension));
}

const LOCK_FILE = /(?:\.lock|\.lockb|-lock\.(?:json|yaml)|shrinkwrap\.json|go\.sum)$/;
const GENERATED = /(?:\.min\.(?:js|css)|\.map|\.snap|\.pb\.\w{1,4}|_pb2\.py|[._]generated\.\w{1,6}|\.svg)$/;
/** Folders of installed packages, caches and build products. */
export const GENERATED_FOLDERS = new Set(
  'node_modules .git __pycache__ .venv venv site-packages vendor dist target .next .cache .tox generated'.split(' '),
);

/** Whether a program wrote the file, so that its lines say little. */
export function isGenerated(path: string): boolean {
  return LOCK_FILE.test(path) || GENERATED.test(path) || path.split('/').some((name) => GENERATED_FOLDERS.has(name));
}
