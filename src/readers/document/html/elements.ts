// What an element makes of the text in it.
import type { Attributes } from './tokens.js';

export interface Context {
  /** A `side` is only guessed to be off the page's subject, so it is shown if there is room. */
  part: 'text' | 'side' | 'navigation' | 'hidden';
  /** Set in a heading, and 1 in the title. */
  level: number;
  isCode: boolean;
  isRow: boolean;
  isLink: boolean;
  warns: boolean;
  /** Set in SVG and MathML. */
  isForeign: boolean;
}

export const OUTSIDE: Context = {
  part: 'text',
  level: 0,
  isCode: false,
  isRow: false,
  isLink: false,
  warns: false,
  isForeign: false,
};

const rows = <T>(table: [names: string, value: T][]): Map<string, T> =>
  new Map(table.flatMap(([names, value]) => names.split(' ').map((name) => [name, value] as const)));
const names = (list: string): Set<string> => new Set(list.split(' '));

/** By an element's name, or its role. The page's main part is text even if a menu before it was never closed. */
const EFFECTS = rows<Partial<Context>>([
  ['script style svg template iframe noembed annotation datalist', { part: 'hidden' }],
  ['nav navigation menubar contentinfo search', { part: 'navigation' }],
  ['aside complementary banner footer noscript select button', { part: 'side' }],
  ['main', { part: 'text' }],
  ['pre xmp textarea', { isCode: true }],
  ['tr', { isRow: true }],
  ['a', { isLink: true }],
  ['alert alertdialog', { warns: true }],
  ['title', { level: 1 }],
  ...[1, 2, 3, 4, 5, 6].map((level): [string, Partial<Context>] => [`h${level}`, { level, isRow: false }]),
]);
const SIDE = /(?:^| )(?:[a-z]{1,12}-)?(?:sidebar|menu|nav|navbar|breadcrumbs?|footer|toc|cookies?|related)(?: |$)/i;
const WARNS = /(?:^|[ _-])(?:warning|caution|danger|important|alert|notice|error|deprecated)(?: |$)/i;

export const VOID = names('area base br col embed hr img input link meta param source track wbr');
export const CELLS = names('td th');
/** These end a line of text where they start and where they end. */
export const BLOCKS = names(
  'address article aside blockquote body br button caption center dd details dialog div dl dt fieldset figcaption figure ' +
    'footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav noscript ol option p pre section select summary ' +
    'table textarea title tr ul xmp',
);
/** The next of its name ends such an element, whose end tag may be left out. */
export const UNNESTED = names('a dd dt li option p td th tr');

/** Whether an element's content is SVG or MathML, for those that change it. */
const FOREIGN = rows([
  ['svg math', true],
  ['foreignobject', false],
]);

export function contextIn(outer: Context, name: string, attributes: Attributes): Context {
  const context = textContextIn(outer, name, attributes);
  const isForeign = FOREIGN.get(name);
  return isForeign === undefined ? context : { ...context, isForeign };
}

function textContextIn(outer: Context, name: string, { class: classes, id, role, hidden }: Attributes): Context {
  const effect = (role && EFFECTS.get(role)) || EFFECTS.get(name);
  if (outer.part === 'hidden' && name !== 'main') return outer;
  const context = effect ? { ...outer, ...effect } : outer;
  if (effect?.part === 'side' && outer.part === 'navigation') context.part = outer.part;
  if (context.part !== 'text' || effect?.part || name === 'body' || name === 'html') return context;
  if (!BLOCKS.has(name)) return context;
  if (hidden !== undefined || (classes && SIDE.test(classes)) || (id && SIDE.test(id)))
    return { ...context, part: 'side' };
  return classes && WARNS.test(classes) ? { ...context, warns: true } : context;
}
