// How each HTML element affects the text inside it.
import type { Attributes } from './tokens.js';

export interface ElementContext {
  /** `side` marks text that is probably off the page's subject. That is a guess, so it is shown if there is room. */
  part: 'text' | 'side' | 'navigation' | 'hidden';
  /** The level of the heading: 1 in the title, and 0 outside headings. */
  level: number;
  isCode: boolean;
  isRow: boolean;
  isLink: boolean;
  warns: boolean;
  /** Set in SVG and MathML. */
  isForeign: boolean;
}

export const ROOT_CONTEXT: ElementContext = {
  part: 'text',
  level: 0,
  isCode: false,
  isRow: false,
  isLink: false,
  warns: false,
  isForeign: false,
};

const mapByName = <T>(table: [nameSet: string, value: T][]): Map<string, T> =>
  new Map(table.flatMap(([nameSet, value]) => nameSet.split(' ').map((name) => [name, value] as const)));
const nameSet = (list: string): Set<string> => new Set(list.split(' '));

/**
 * What an element changes, by its name or its role. The page's main part is text even if a menu before it was never
 * closed.
 */
const EFFECTS = mapByName<Partial<ElementContext>>([
  ['script style svg template iframe noembed annotation datalist', { part: 'hidden' }],
  ['nav navigation menubar contentinfo search', { part: 'navigation' }],
  ['aside complementary banner footer noscript select button', { part: 'side' }],
  ['main', { part: 'text' }],
  ['pre xmp textarea', { isCode: true }],
  ['tr', { isRow: true }],
  ['a', { isLink: true }],
  ['alert alertdialog', { warns: true }],
  ['title', { level: 1 }],
  ...[1, 2, 3, 4, 5, 6].map((level): [string, Partial<ElementContext>] => [`h${level}`, { level, isRow: false }]),
]);
const SIDE_CLASS =
  /(?:^| )(?:[a-z]{1,12}-)?(?:sidebar|menu|nav|navbar|breadcrumbs?|footer|toc|cookies?|related)(?: |$)/i;
const WARNING_CLASS = /(?:^|[ _-])(?:warning|caution|danger|important|alert|notice|error|deprecated)(?: |$)/i;

export const VOID = nameSet('area base br col embed hr img input link meta param source track wbr');
export const CELLS = nameSet('td th');
/** These end a line of text where they start and where they end. */
export const BLOCKS = nameSet(
  'address article aside blockquote body br button caption center dd details dialog div dl dt fieldset figcaption figure ' +
    'footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav noscript ol option p pre section select summary ' +
    'table textarea title tr ul xmp',
);
/** Elements whose end tag may be left out. The next element of the same name closes them. */
export const IMPLICITLY_CLOSED = nameSet('a dd dt li option p td th tr');

/** Whether an element's content is SVG or MathML, for those that change it. */
const FOREIGN = mapByName([
  ['svg math', true],
  ['foreignobject', false],
]);

export function contextIn(outer: ElementContext, name: string, attributes: Attributes): ElementContext {
  const context = textContextIn(outer, name, attributes);
  const isForeign = FOREIGN.get(name);
  return isForeign === undefined ? context : { ...context, isForeign };
}

function textContextIn(
  outer: ElementContext,
  name: string,
  { class: classes, id, role, hidden }: Attributes,
): ElementContext {
  const effect = (role && EFFECTS.get(role)) || EFFECTS.get(name);
  if (outer.part === 'hidden' && name !== 'main') return outer;
  const context = effect ? { ...outer, ...effect } : outer;
  if (effect?.part === 'side' && outer.part === 'navigation') context.part = outer.part;
  if (context.part !== 'text' || effect?.part || name === 'body' || name === 'html') return context;
  if (!BLOCKS.has(name)) return context;
  if (hidden !== undefined || (classes && SIDE_CLASS.test(classes)) || (id && SIDE_CLASS.test(id)))
    return { ...context, part: 'side' };
  return classes && WARNING_CLASS.test(classes) ? { ...context, warns: true } : context;
}
