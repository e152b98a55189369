import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { PAGE, settingsPage } from '../scripts/settings-page.js';
import { weir } from './support/index.js';

const read = (file) => readFileSync(file, 'utf8');

t.test('the page of settings is up to date', async (t) => {
  t.equal(read(PAGE), await settingsPage(), 'npm run docs writes it');
});

t.test("the README's example is what its command prints", async (t) => {
  const readme = read('README.md');
  const [, args] = /^node dist\/weir\.cjs (.*)$/m.exec(readme);
  t.ok(readme.includes(`\`\`\`\n${weir(args.split(' ')).stdout}\`\`\``));
});

t.test('every link between the pages leads somewhere', async (t) => {
  const pages = ['README.md', ...readdirSync('docs').map((name) => join('docs', name))].filter((page) =>
    page.endsWith('.md'),
  );
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path === '' ? page : join(dirname(page), path);
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  t.same(broken, []);
});
