import { lines } from '../support/index.js';

/** A word of its own for each number, so that no two lines are alike. */
export const word = (index) =>
  [...(index * 7919 + 1000).toString(26)].map((d) => String.fromCharCode(97 + parseInt(d, 26))).join('');
const hash = (index) => (Math.imul(index + 1, 0x9e3779b1) >>> 0).toString(16).padStart(8, 'a');
const path = (index) => `${word(index % 7)}/${word(index % 1009)}/${word(index)}.py`;

/** For each kind, the piece of output with a given index. Any number of pieces make an output of that kind. */
export const PIECES = {
  diff: (i) =>
    `diff --git a/${path(i)} b/${path(i)}\nindex 1234567..89abcde 100644\n--- a/${path(i)}\n+++ b/${path(i)}\n` +
    `@@ -1,3 +1,3 @@\n def ${word(i)}():\n-    return ${word(i + 1)}\n+    return ${word(i + 2)} or None\n # end`,
  search: (i) => `${path(i >> 2)}:${(i % 4) + 1}:value = ${word(i)}(request, ${i})`,
  listing: (i) => `./${path(i)}`,
  'git-status': (i) => `${[' M', 'A ', '??'][i % 3]} ${path(i)}`,
  'git-log': (i) =>
    `commit ${hash(i).repeat(5)}\nAuthor: A <a@example.com>\nDate:   Sat Aug 9 23:15:21 2025 +0000\n\n    ${word(i)} the parser\n`,
  source: (i) =>
    `def ${word(i)}(value):\n    if value is None:\n        raise ValueError("error ${i}")\n    return value + ${i}\n`,
  prose: (i) =>
    `## About ${word(i)}\n\nThis part tells how ${word(i)} is set up and what it is for.\n\n` +
    `\`\`\`sh\nrun ${word(i)}\n\`\`\`\n\nThere is more to say on the subject of ${word(i)} than fits here.\n`,
};

export const sample = (kind, count) => lines(count, PIECES[kind]);

/** About `bytes` of one kind, in chunks. */
export function* stream(kind, bytes) {
  for (let start = 0, sent = 0; sent < bytes; start += 500) {
    const chunk = lines(500, (index) => PIECES[kind](start + index));
    sent += chunk.length;
    yield chunk;
  }
}
