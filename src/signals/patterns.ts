/** One pattern out of several, which keeps each readable and lets the linter check it. */
export function anyOf(flags: string, ...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

/** A table in which the first row that matches decides. */
export type Rows<T> = [RegExp, T][];

export function firstMatch<T>(rows: Rows<T>, text: string): T | undefined {
  for (const row of rows) if (row[0].test(text)) return row[1];
  return undefined;
}

/** A passing or skipped test, which may be called anything. */
export const PASSED = anyOf(
  '',
  /^\s{0,40}(?:[✓✔√○↓✅☑﹣]|(?:--- )?(?:PASS|SKIP|XFAIL|XPASS)(?:ED|PED)?\b|ok(?:\s|$)|=== (?:RUN|PAUSE|CONT|NAME)|# Subtest: |\[ {1,8}(?:OK|RUN|SKIPPED) {1,8}\]|\(pass\))/,
  /\s(?:PASSED|SKIPPED|XFAIL|XPASS)\b(?!:)|\.\.\. ?(?:ok|ignored|skipped)\b|\.{3} {0,8}(?:Passed|Skipped)\b/,
);
