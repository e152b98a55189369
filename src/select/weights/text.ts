// Source code, prose and pages.
import { claim, discount, type Rule, share } from '../rules.js';

export const TEXT_WEIGHTS = {
  /** A weak match of the focus or the intent. It only orders what is left. */
  mention: claim('rest', 60),

  /** The name of a definition or an option, in the list of those whose lines are not shown. */
  definedName: claim('outline', 100),
  heading: claim('outline', 70),
  /** How far down a heading, or a definition, is nested. */
  depth: discount(0.4),
  /** The line that starts a definition. */
  signature: claim('rest', 30),
  /** A section's first passage, or the first line of a docstring. */
  lead: claim('rest', 14),
  imports: claim('rest', 5),
  /** The first passages of a document, which say what it is or what is new in it. */
  opening: claim('rest', 40),
  /** A passage that is set apart as a warning, and one that only has a word such as "must". */
  admonition: claim('warning', 30),
  pressing: claim('rest', 12),
  example: claim('rest', 20),
  /** From 0 to 1: how much of a passage is paths and compound names, which an agent goes on to use. */
  names: claim('rest', 10),
  /** The definition is one that the focus or the intent names. */
  named: claim('intent', 200),
  /** A passage of a body or a fenced block that does not fit whole, or more of a paragraph that was asked for. */
  partOfWhole: share(0.7),
  /** A page's asides and lists of links, a document's badges, and brackets alone. */
  ornament: discount(10),
  /** What a page itself marks as a menu. */
  navigation: discount(30),
} satisfies Record<string, Rule>;
