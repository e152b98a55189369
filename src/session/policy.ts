import type { Kind } from '../digest/digest.js';
import { READING_SETTINGS } from '../settings/engine.js';
import { UsageError } from '../settings/setting.js';

/** A budget such as 8000, a multiple of the session's such as "3x", "whole", or the name of a tool to be treated as. */
type Rule = number | string;

/** Rules by a tool's name, or by the start of names and a `*`. */
export type Policy = Record<string, Rule>;

export interface ToolPolicy {
  /** The tool that the call is treated as. */
  tool: string;
  /** Infinity for a result that is never cut or stubbed. */
  budget: number;
  role?: 'shell' | 'process' | 'read' | 'history' | undefined;
  /** The envelope's fields that hold the payload, with their kind where it is known. */
  payload?: Record<string, Kind | 'snapshot' | undefined> | undefined;
}

type Row = Omit<ToolPolicy, 'tool' | 'budget'> & { size?: Rule };

const PROCESS: Row = { role: 'process', payload: { output: 'log', output_preview: 'log' } };
const WHOLE: Row = { size: 'whole' };

const TOOLS: Record<string, Row> = {
  terminal: { role: 'shell', payload: { output: undefined } },
  process: PROCESS,
  process_manage: PROCESS,
  execute_code: { payload: { output: undefined } },
  // The agent asked for these very bytes.
  read_file: { role: 'read', size: '3x', payload: { content: undefined } },
  'mcp_*': { size: '3x', payload: { result: undefined } },
  search_files: { payload: { matches_text: 'search', files: 'listing', matches: 'json', counts: 'json' } },
  patch: { payload: { diff: 'diff' } },
  web_extract: { payload: { content: undefined } },
  web_search: {},
  'browser_*': { payload: { snapshot: 'snapshot' } },
  session_search: { role: 'history' },
  // Instructions, the user's own words, and what is a summary already.
  skill_view: WHOLE,
  skills_list: WHOLE,
  tool_search: WHOLE,
  tool_describe: WHOLE,
  clarify: WHOLE,
  todo: WHOLE,
  memory: WHOLE,
  delegate_task: WHOLE,
};

export const LEAST_BUDGET = READING_SETTINGS.budget.min;
const MULTIPLE = /^\d{1,4}(?:\.\d{1,4})?x$/;

/** The row for the name itself, or else for the longest start of it. */
function lookUp<Value>(table: Record<string, Value>, tool: string): Value | undefined {
  if (Object.hasOwn(table, tool)) return table[tool];
  const patterns = Object.keys(table).filter((name) => name.endsWith('*') && tool.startsWith(name.slice(0, -1)));
  return patterns.sort((a, b) => b.length - a.length).map((name) => table[name])[0];
}

function budgetBy(rule: Rule, base: number): number | undefined {
  if (rule === 'whole') return Infinity;
  if (MULTIPLE.test(String(rule))) return Math.max(LEAST_BUDGET, Math.floor(parseFloat(String(rule)) * base));
  return Number.isSafeInteger(Number(rule)) && Number(rule) >= LEAST_BUDGET ? Number(rule) : undefined;
}

export function checkPolicy(policy: Policy): void {
  if (typeof policy !== 'object' || policy === null) throw new UsageError('policy must be an object of rules by tool');
  for (const [tool, rule] of Object.entries(policy)) {
    if (budgetBy(rule, LEAST_BUDGET) ?? lookUp(TOOLS, String(rule))) continue;
    const wants = `a budget of at least ${LEAST_BUDGET}, a multiple such as 3x, "whole" or a tool that Weir knows`;
    throw new UsageError(`the policy for ${tool} must be ${wants}, not ${JSON.stringify(rule)}`);
  }
}

/** Reads "read_file=8000,mcp_*=2x". */
export function parsePolicy(text: string): Policy {
  const entries = text.split(/[,\n]/).filter((entry) => entry.trim() !== '');
  const policy: Policy = Object.fromEntries(
    entries.map((entry) => {
      const parts = entry.split('=').map((part) => part.trim());
      if (parts.length === 2 && parts[0]) return parts;
      throw new UsageError(`a policy entry must be TOOL=RULE, not ${JSON.stringify(entry)}`);
    }),
  );
  checkPolicy(policy);
  return policy;
}

export function policyOf(tool: string, base: number, policy: Policy): ToolPolicy {
  let rule = lookUp(policy, tool);
  if (rule !== undefined && budgetBy(rule, base) === undefined)
    [tool, rule] = [String(rule), lookUp(policy, String(rule))];
  const { size = '1x', ...row } = lookUp(TOOLS, tool) ?? {};
  return { ...row, tool, budget: budgetBy(rule ?? size, base) ?? budgetBy(size, base)! };
}
