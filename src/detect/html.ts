/** What may stand before a page's first element. */
const PROLOGUE = /^(?:\s|<\?xml[^>]{0,200}>|<!--[\s\S]{0,4000}?-->){0,200}/;
const PAGE = /^<(?:!doctype html|html|head|body)[\s>]/i;
const ELEMENT = /<(?:div|p|a|span|li|td|h[1-6]|meta|script|link|br)[\s>]/gi;
/** A part of a page has no such start, and is told from XML by so many of HTML's own elements. */
const LEAST_ELEMENTS = 10;

/** Whether text starts as a web page, or a part of one, does. */
export function isHtml(sample: string): boolean {
  const text = sample.replace(PROLOGUE, '');
  if (PAGE.test(text)) return true;
  return text.search(ELEMENT) === 0 && (text.match(ELEMENT)?.length ?? 0) >= LEAST_ELEMENTS;
}
