// Patterns for Markdown, reStructuredText, plain text and manuals.
import type { ParsedCommand } from '../../command-line.js';

export const HEADING = /^ {0,3}(#{1,6}) \S/;
/** An underline, which makes the line above a heading in Markdown and in reStructuredText. */
export const UNDERLINE = /^([*=^~-])\1{2,400}$/;
/** A heading of plain text: in capitals, or numbered. */
export const PLAIN_HEADING = /^ {0,40}(?:[A-Z][ ,A-Z-]{3,50}|\d{1,2}(?:\.\d{1,2}){0,3}\.? {1,2}[A-Z][^.]{2,60}\.?)$/;
/** A version or a date, as in the headings of a change log. */
export const VERSION = /\d\.\d{1,4}\.\d|\d{4}-?\d\d-?\d\d/;
export const FENCE = /^ {0,12}(`{3,12}(?![^`]{0,200}`)|~{3,4}(?!~))/;
export const ITEM = /^ {0,12}(?:[*+-]|\d{1,4}[.)]) /;
/** Badges, images, HTML and the targets of links. */
export const DECORATION = /^(?: {0,8}<[!/a-z]|\[?!\[|\[[^\]]{1,200}\]: |\.\. [_|]| {0,12}[*-] \[[^\]]{1,200}\]\(#)/i;
/** Words that mark a passage which a reader must not miss. */
export const URGENT_WORDS =
  /\b(?:warning|caution|danger|important|deprecated|breaking|must|never|do not|irreversible|fatal|failed)\b/i;
/** Labels that set a warning apart, in the languages that most documents are written in. */
const WARNING_LABEL =
  'warning|caution|danger|important|attention|deprecated|breaking|achtung|warnung|vorsicht|wichtig|gefahr|avertissement|' +
  'advertencia|atenci[oó]n|aten[cç][aã]o|aviso|cuidado|peligro|precauci[oó]n|importante|attenzione|avvertenza|waarschuwing|' +
  'let op|uwaga|dikkat|uyarı|внимание|важно|предупреждение|увага|警告|注意|危险|危険|重要|경고|주의|تحذير';
/** A warning sign; a label after the marks of any markup; or a quotation with a bold lead, in any language. */
const ADMONITION = new RegExp(
  `^[\\s#*>_+-]{0,12}(?:[⚠⛔❗‼🚨🛑]|(?:\\[!|!{3} |:{3} ?|\\.\\. |[[【¡])?(?:${WARNING_LABEL})(?:事项|事項|提示)?(?:$| ?[:：!！*_\\]】"]))|` +
    '^ {0,8}> {1,3}\\*\\*[^*]{1,30}\\*\\*|^[ >*-]{0,12}\\*\\*[^*]{1,60}(?:[!！]\\*\\*|\\*\\*[!！])',
  'iu',
);

export const isAdmonition = (text: string): boolean => ADMONITION.test(text);

/**
 * The start of a man page or of a command's help. It is looked for in the first `MANUAL_START_LINES` lines that are not
 * blank.
 */
export const MANUAL_START = /^(?: {0,8}usage:|(\S{1,80}\(\d\w{0,8}\)) .{0,200} \1$|Help on \w{1,20} \S{1,200}:$)/i;
export const MANUAL_START_LINES = 20;
/** The line of a manual that names an option, and its long name if it has one. */
export const OPTION =
  /^[\t ]{1,9}(?:-[\w#:?]{1,4}(?: \S{1,30})?, {0,2})?(--?(?:\[no-\])?[a-z\d][\w.-]{0,60})(?=$|[ =[]|, -)/i;
/** A heading of a manual is short, and stands at the margin or nearly so. */
export const MANUAL_HEADING = /^ {0,3}[A-Z][^.]{2,50}$/;

/** The words of a command that prints a manual. `make help` and `cargo doc` do work, so a verb alone is not enough. */
const HELP_COMMAND = /^(?:man|pydoc3?|perldoc|go doc|(?!make )\S{1,40} help|\S{1,40} -m pydoc) | --help(?:[ =]|$)/;

export function printsManual({ pipelines, isChained }: ParsedCommand): boolean {
  const first = pipelines[0]?.[0];
  return first !== undefined && !isChained && HELP_COMMAND.test([first.program, ...first.args].join(' '));
}
