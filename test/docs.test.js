import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { PAGES, withTrueOutput } from '../scripts/examples.js';
import { PAGE, settingsPage } from '../scripts/settings-page.js';

const read = (file) => readFileSync(file, 'utf8');

t.test('the page of settings is up to date', async (t) => {
  t.equal(read(PAGE), await settingsPage(), 'npm run docs writes it');
});

t.test('the examples print what their pages show', async (t) => {
  for (const page of PAGES) t.equal(read(page), await withTrueOutput(read(page)), `npm run examples -- ${page}`);
});

t.test('an example that is no longer true is noticed', async (t) => {
  const page = (shown) => `\`\`\`console\n$ seq 4 |\n  weir\n${shown}\`\`\`\n`;
  t.equal(await withTrueOutput(page('1\n...\n4\n')), page('1\n...\n4\n'));
  t.equal(await withTrueOutput(page('1\n...\n5\n')), page('1\n2\n3\n4\n'));
  await t.rejects(withTrueOutput("```js run\nimport { none } from 'weir';\n```\n"), /this example fails/);
});

t.test('every link between the pages leads somewhere', async (t) => {
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path === '' ? page : join(dirname(page), path);
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  t.same(broken, []);
});
