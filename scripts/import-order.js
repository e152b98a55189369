// A lint rule: imports in src/ point down the layout of docs/architecture.md, never up or in a circle.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

/** From the top. A folder may import only from itself and from those after it. */
const LAYERS = [
  'index.ts',
  'cli',
  'hosts',
  'serve',
  'session',
  'live',
  'engine',
  'llm',
  'detect',
  'readers',
  'select',
  'signals',
  'digest',
  'input',
  'bounded',
  'settings',
  'packages',
];

const SOURCE = fileURLToPath(new URL('../src', import.meta.url));
const nameOf = (file) => relative(SOURCE, file);
const layerOf = (file) => nameOf(file).split(sep)[0];

/** Imports of types count too, as do those that are loaded on use. */
function importsIn(file, text) {
  const { importedFiles } = ts.preProcessFile(text);
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName, pos }) => ({ target: resolve(dirname(file), fileName.replace(/js$/, 'ts')), pos }));
}

const known = new Map();

function targetsOf(file) {
  if (!known.has(file)) known.set(file, existsSync(file) ? importsIn(file, readFileSync(file, 'utf8')) : []);
  return known.get(file).map(({ target }) => target);
}

/** The shortest chain of imports from one file to another. A circle through two layers is reported where it points up. */
function chain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, path] of chains) {
    if (file === to) return path;
    for (const next of targetsOf(file))
      if (!chains.has(next) && layerOf(next) === layerOf(to)) chains.set(next, [...path, next]);
  }
}

function faultOf(file, target) {
  const [own, other] = [layerOf(file), layerOf(target)];
  if (own !== other)
    return (
      LAYERS.indexOf(other) < LAYERS.indexOf(own) && `${own}/ may not import from ${other}, which is not below it.`
    );
  const circle = chain(target, file);
  return circle && `Imports go in a circle: ${[file, ...circle].map(nameOf).join(' → ')}.`;
}

export default {
  meta: { type: 'problem', schema: [] },
  create: ({ filename, sourceCode, report }) => ({
    Program(node) {
      if (!LAYERS.includes(layerOf(filename))) return report({ node, message: 'This file is in no layer.' });
      for (const { target, pos } of importsIn(filename, sourceCode.text)) {
        const message = faultOf(filename, target);
        if (message) report({ loc: sourceCode.getLocFromIndex(pos), message });
      }
    },
  }),
};
