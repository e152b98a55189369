// A cheap test that stands before the patterns of failure.ts. A property shows that it passes every line that they flag.

/** Every pattern needs one of these, a character beyond ASCII, or a mark. A space stands for anything but a letter. */
const STEMS = [
  'err,fail,warn,fatal,panic,exce,trace,assert,fault,kill,abort,crash,crit,sever,emerg,alert,denied,refus,exit,timed,timeo',
  'memory,cannot,unable,invalid,missing,undef,unexp,unres,mismat,conflict,deprec,sanit,dumped,lost,reject,reset,broken',
  'corrupt,illegal,forbid,unauth,unavail,unreach,vulner,deadl,overfl,smash,already,wrong,stopped,uninit,termin,unhand',
  'uncau,goroutine,caused,make ,level,lvl,status,code , http ,gateway,race ,double, sig, oom, no , not,n t , rc ,jump,zero',
  ' get , post, put , patch, delete, nan , inf ,infinity, e , w , f ,issue,curl ',
  'fehl,fout,hata,chyba,virhe,hiba,eroare,fall,falh,avis,avv,vert,attenz,waar',
].flatMap((row) => row.split(','));

const MARK = /^\s{0,12}(?:\d{1,4}\) |[_!]|[A-Z]{1,4}\d{3}|[^\s:]{1,200}:\d{1,6}:\d)/;

const LETTER_BITS = 5;
const GRAM_MASK = (1 << (4 * LETTER_BITS)) - 1;

/** From 1 to 26 for a letter of either case, and 0 for anything else. */
const letterOf = (code: number): number => (((code | 32) - 97) >>> 0 < 26 ? code & 31 : 0);
const slotOf = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> 19;

/** What must follow each four letters that start a stem. The table before it is small enough for the fastest cache. */
const RESTS = new Map<number, number[][]>();
const STARTS = new Uint8Array(1 << 13);
// A stem of three may come after anything.
for (const stem of STEMS.flatMap((text) =>
  text.length > 3 ? text : [...' abcdefghijklmnopqrstuvwxyz'].map((char) => char + text),
)) {
  const letters = [...stem].map((char) => letterOf(char.charCodeAt(0)));
  const gram = letters.slice(0, 4).reduce((start, letter) => (start << LETTER_BITS) | letter);
  STARTS[slotOf(gram)] = 1;
  RESTS.set(gram, [...(RESTS.get(gram) ?? []), letters.slice(4)]);
}

function isStem(gram: number, text: string, from: number): boolean {
  const follows = (letter: number, at: number): boolean =>
    letter === (from + at < text.length ? letterOf(text.charCodeAt(from + at)) : 0);
  return RESTS.get(gram)?.some((rest) => rest.every(follows)) ?? false;
}

/** Ticks, rules and bars say nothing bad. */
const isOrnament = (code: number): boolean => code === 0x2713 || code === 0x2714 || (code >= 0x2500 && code < 0x25a0);

/** A hash of the signs of trouble in a text, or 0 if it has none. Lines with the same hash are alarming in much the same way. */
export function signsIn(text: string): number {
  let signs = 0;
  let gram = 0;
  const starts = STARTS;
  for (let at = 0, { length } = text; at <= length; at++) {
    const code = at < length ? text.charCodeAt(at) : 0;
    if (code >= 128 && !isOrnament(code)) signs = (Math.imul(signs, 31) + code) | 1;
    gram = ((gram << LETTER_BITS) | letterOf(code)) & GRAM_MASK;
    // What came before a stem of three is no part of it.
    if (starts[slotOf(gram)] === 1 && isStem(gram, text, at + 1)) signs = (Math.imul(signs, 31) + (gram & 0x7fff)) | 1;
  }
  return signs || Number(hasMark(text));
}

export const hasMark = (text: string): boolean => MARK.test(text);

/** False only for a text that `severityOf` would call plain. */
export const mayAlarm = (text: string): boolean => signsIn(text) !== 0;
