// A cheap test that stands before the patterns of failure.ts. A property shows that it passes every line that they flag.

/** Every pattern needs one of these, a character beyond ASCII, or a mark. A space stands for anything but a letter. */
const STEMS = [
  'err,fail,warn,fatal,panic,exce,trace,assert,fault,kill,abort,crash,crit,sever,emerg,alert,denied,refus,exit,timed,timeo',
  'memory,cannot,unable,invalid,missing,undef,unexp,unres,mismat,conflict,deprec,sanit,dumped,lost,reject,reset,broken',
  'corrupt,illegal,forbid,unauth,unavail,unreach,vulner,deadl,overfl,smash,already,wrong,stopped,uninit,termin,unhand',
  'uncau,goroutine,caused,make ,level,lvl,status,code,http,gateway,race ,double, sig, oom, no , not,n t , rc ,jump,zero',
  ' get , post, put , patch, delete, nan , inf ,infinity, e , w , f ,issue',
  'fehl,fout,hata,chyba,virhe,hiba,eroare,fall,falh,avis,avv,vert,attenz,waar',
].flatMap((row) => row.split(','));

const MARK = /^\s{0,12}(?:\d{1,4}\) |[_!]|[A-Z]{1,4}\d{3}|[^\s:]{1,200}:\d{1,6}:\d)/;

const LETTER_BITS = 5;
const GRAM_MASK = (1 << (4 * LETTER_BITS)) - 1;
const CODES = new Uint8Array(128);
for (let letter = 1; letter <= 26; letter++) CODES[64 + letter] = CODES[96 + letter] = letter;

/** A bit for each four letters that start a stem. */
const grams = new Int32Array((GRAM_MASK + 1) / 32);
for (const stem of STEMS) {
  const start = [...stem.slice(0, 4)].reduce((gram, char) => (gram << LETTER_BITS) | CODES[char.charCodeAt(0)]!, 0);
  // A stem of three may go on in any way, which is all of one word of the table.
  if (stem.length === 3) grams[start] = -1;
  else grams[start >> LETTER_BITS]! |= 1 << (start % 32);
}

/** Ticks, rules and bars say nothing bad. */
const isOrnament = (code: number): boolean => code === 0x2713 || code === 0x2714 || (code >= 0x2500 && code < 0x25a0);

/** A hash of the signs of trouble in a text, or 0 if it has none. Lines with the same hash are alarming in much the same way. */
export function signsIn(text: string): number {
  let signs = 0;
  let gram = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if (code >= 128 && !isOrnament(code)) signs = (Math.imul(signs, 31) + code) | 1;
    gram = ((gram << LETTER_BITS) | (code < 128 ? CODES[code]! : 0)) & GRAM_MASK;
    if (grams[gram >> LETTER_BITS]! & (1 << (gram % 32))) signs = (Math.imul(signs, 31) + gram) | 1;
  }
  return signs || Number(MARK.test(text));
}

/** False only for a text that `severityOf` would call plain. */
export const mayAlarm = (text: string): boolean => signsIn(text) !== 0;
