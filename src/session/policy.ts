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
  /** A result up to this size passes whole. It is the budget, or a little more. */
  wholeUpTo: number;
  /** Whether the budget is from the user's own rule. */
  hasUserRule: boolean;
}

export const MIN_BUDGET = READING_SETTINGS.budget.min;
/**
 * An outline that lacks what the agent needs costs a turn. In recorded sessions, one that saves less than this share of
 * its budget does not pay for that. A user's own rule has no such slack.
 */
const READ_SLACK = 1 / 6;
const MULTIPLE = /^\d{1,4}(?:\.\d{1,4})?x$/;

/** The row for the name itself, or else for the longest start of it. */
function lookUp<Value>(table: Record<string, Value>, tool: string): Value | undefined {
  if (Object.hasOwn(table, tool)) return table[tool];
  const patterns = Object.keys(table).filter((name) => name.endsWith('*') && tool.startsWith(name.slice(0, -1)));
  return patterns.sort((a, b) => b.length - a.length).map((name) => table[name])[0];
}

function budgetBy(rule: Rule, base: number): number | undefined {
  if (rule === 'whole') return Infinity;
  if (MULTIPLE.test(String(rule))) return Math.max(MIN_BUDGET, Math.floor(parseFloat(String(rule)) * base));
  return Number.isSafeInteger(Number(rule)) && Number(rule) >= MIN_BUDGET ? Number(rule) : undefined;
}

export function checkPolicy(policy: Policy, { tools }: Profile): void {
  if (typeof policy !== 'object' || policy === null) throw new UsageError('policy must be an object of rules by tool');
  for (const [tool, rule] of Object.entries(policy)) {
    if (budgetBy(rule, MIN_BUDGET) ?? lookUp(tools, String(rule))) continue;
    const wants = `a budget of at least ${MIN_BUDGET}, a multiple such as 3x, "whole" or a tool that Weir knows`;
    throw new UsageError(`the policy for ${tool} must be ${wants}, not ${JSON.stringify(rule)}`);
  }
}

/** Reads "read_file=8000,mcp_*=2x". Its rules are checked at once if the profile is known, and otherwise when a session is set up. */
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
  if (rule !== undefined && budgetBy(rule, base) === undefined)
    [tool, rule] = [String(rule), lookUp(policy, String(rule))];
  const row = { ...(lookUp(profile.tools, tool) ?? (args && profile.guess?.(tool, args))) };
  const size = (args && row.guess?.(tool, args)?.size === 'whole' ? 'whole' : row.size) ?? '1x';
  const budget = budgetBy(rule ?? size, base) ?? budgetBy(size, base)!;
  const hasSlack = row.role === 'read' && rule === undefined;
  if (rule !== undefined) delete row.passesSource;
  const wholeUpTo = hasSlack ? Math.round(budget * (1 + READ_SLACK)) : budget;
  return { ...row, tool, budget, wholeUpTo, hasUserRule: rule !== undefined };
}

/** The policy of the host's tool for reading files, whose room a read in a shell has too. */
export function readToolPolicy(base: number, policy: Policy, profile: Profile): ToolPolicy | undefined {
  const names = Object.keys(profile.tools).filter((name) => profile.tools[name]!.role === 'read');
  const name = names.find((one) => lookUp(policy, one) !== undefined) ?? names[0];
  return name === undefined ? undefined : resolvePolicy(name, base, policy, profile);
}
