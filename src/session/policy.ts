// Works out a tool's budget from the user's rules and the host's profile.
import { READING_SETTINGS } from '../settings/engine.js';
import { UsageError } from '../settings/setting.js';
import type { Args } from './call.js';
import type { Profile, Rule, Tool } from './profile.js';

/** Rules by a tool's name, or by the start of names and a `*`. */
export type Policy = Record<string, Rule>;

export interface ToolPolicy extends Omit<Tool, 'size'> {
  /** The tool that the call is treated as. */
  tool: string;
  /** Infinity for a result that is never cut or stubbed. */
  budget: number;
  /** A result up to this size passes whole. It is at least the budget. */
  wholeUpTo: number;
  /** Whether the budget is from the user's own rule. */
  hasUserRule: boolean;
}

export const MIN_BUDGET = READING_SETTINGS.budget.min;
/**
 * The default sizes, as multiples of the session's budget. A digest that lacks what the agent needs costs a call, which
 * a small saving does not pay for. That is rare for a run (a build, tests, a log), and common for a file or a diff.
 * The agent chose the rows of an SQL query itself, so it is likely to need them all.
 */
const SIZES = {
  run: { wholeUpTo: 1, budget: 1 },
  answer: { wholeUpTo: 2, budget: 1 },
  query: { wholeUpTo: 3, budget: 1 },
  file: { wholeUpTo: 5, budget: 1.5 },
};
export type ResultClass = keyof typeof SIZES;
export type Sizes = Pick<ToolPolicy, 'budget' | 'wholeUpTo'>;

export function defaultSizes(resultClass: ResultClass, base: number): Sizes {
  const { budget, wholeUpTo } = SIZES[resultClass];
  return { budget: Math.floor(budget * base), wholeUpTo: wholeUpTo * base };
}

const MULTIPLE = /^\d{1,4}(?:\.\d{1,4})?x$/;

/** The entry for the exact name, or else for the longest matching `prefix*`. */
function lookUp<Value>(table: Record<string, Value>, tool: string): Value | undefined {
  if (Object.hasOwn(table, tool)) return table[tool];
  const patterns = Object.keys(table).filter((name) => name.endsWith('*') && tool.startsWith(name.slice(0, -1)));
  return patterns.sort((a, b) => b.length - a.length).map((name) => table[name])[0];
}

/** Undefined for a rule that names another tool, or is invalid. `base` is the session's budget. */
function budgetFromRule(rule: Rule, base: number): number | undefined {
  if (rule === 'whole') return Infinity;
  if (MULTIPLE.test(String(rule))) return Math.max(MIN_BUDGET, Math.floor(parseFloat(String(rule)) * base));
  return Number.isSafeInteger(Number(rule)) && Number(rule) >= MIN_BUDGET ? Number(rule) : undefined;
}

export function checkPolicy(policy: Policy, { tools }: Profile): void {
  if (typeof policy !== 'object' || policy === null) throw new UsageError('policy must be an object of rules by tool');
  for (const [tool, rule] of Object.entries(policy)) {
    if (budgetFromRule(rule, MIN_BUDGET) ?? lookUp(tools, String(rule))) continue;
    const expected = `a budget of at least ${MIN_BUDGET}, a multiple such as 3x, "whole" or a tool that Weir knows`;
    throw new UsageError(`the policy for ${tool} must be ${expected}, not ${JSON.stringify(rule)}`);
  }
}

/** Parses "read_file=8000,mcp_*=2x". The rules are checked now if the profile is given, and otherwise by `setUp`. */
export function parsePolicy(text: string, profile?: Profile): Policy {
  const entries = text.split(/[,\n]/).filter((entry) => entry.trim() !== '');
  const policy: Policy = Object.fromEntries(
    entries.map((entry) => {
      const parts = entry.split('=').map((part) => part.trim());
      if (parts.length === 2 && parts[0]) return parts;
      throw new UsageError(`a policy entry must be TOOL=RULE, not ${JSON.stringify(entry)}`);
    }),
  );
  if (profile) checkPolicy(policy, profile);
  return policy;
}

export function resolvePolicy(tool: string, base: number, policy: Policy, profile: Profile, args?: Args): ToolPolicy {
  let rule = lookUp(policy, tool);
  if (rule !== undefined && budgetFromRule(rule, base) === undefined) {
    // The rule names another tool, which this one is treated as.
    tool = String(rule);
    rule = lookUp(policy, tool);
  }
  const row = { ...(lookUp(profile.tools, tool) ?? (args && profile.guess?.(tool, args))) };
  const size = (args && row.guess?.(tool, args)?.size === 'whole' ? 'whole' : row.size) ?? '';
  const fixed = budgetFromRule(rule ?? size, base) ?? budgetFromRule(size, base);
  const sizes = fixed ? { budget: fixed, wholeUpTo: fixed } : defaultSizes(row.role === 'read' ? 'file' : 'run', base);
  if (rule !== undefined) delete row.passesSource;
  return { ...row, ...sizes, tool, hasUserRule: rule !== undefined };
}

/** The policy of the host's tool for reading files. A read through the shell, such as `cat`, gets the same budget. */
export function readToolPolicy(base: number, policy: Policy, profile: Profile): ToolPolicy | undefined {
  const names = Object.keys(profile.tools).filter((name) => profile.tools[name]!.role === 'read');
  const name = names.find((candidate) => lookUp(policy, candidate) !== undefined) ?? names[0];
  return name === undefined ? undefined : resolvePolicy(name, base, policy, profile);
}
