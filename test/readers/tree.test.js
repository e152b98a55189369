import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines, routine } from '../support/index.js';
import { word } from './samples.js';
import { accountsFor, includesAll } from './support.js';

/** One host of many has another mode, and one has a key that no other has. */
const hostAt = (index) => ({
  name: `host-${word(index)}`,
  region: ['north', 'south'][index % 2],
  port: 8000 + (index % 4),
  mode: index === 70 ? 'open' : 'guarded',
  ...(index === 120 && { bypass: 'audit' }),
});
const fields = (index, write, from = 0) => Object.entries(hostAt(index)).slice(from).map(write).join('\n');
const tags = (index) => `  <host>\n${fields(index, ([key, value]) => `    <${key}>${value}</${key}>`)}\n  </host>`;

const WRITTEN = {
  'a YAML list': (count) =>
    `hosts:\n${lines(count, (index) => `- ${fields(index, ([key, value]) => `  ${key}: ${value}`).trim()}`)}`,
  'YAML documents': (count) => lines(count, (index) => `---\n${fields(index, ([key, value]) => `${key}: ${value}`)}`),
  'a YAML map': (count) =>
    `hosts:\n${lines(count, (index) => `  ${hostAt(index).name}:\n${fields(index, ([key, value]) => `    ${key}: ${value}`, 1)}`)}`,
  TOML: (count) => lines(count, (index) => `[[host]]\n${fields(index, ([key, value]) => `${key} = "${value}"`)}\n`),
  INI: (count) =>
    lines(count, (index) => `[${hostAt(index).name}]\n${fields(index, ([key, value]) => `${key}=${value}`, 1)}`),
  'key-value blocks': (count) => lines(count, (index) => `${fields(index, ([key, value]) => `${key}: ${value}`)}\n`),
  "a SQL shell's records": (count) =>
    lines(
      count,
      (index) => `****** ${index + 1}. row ******\n${fields(index, ([key, value]) => `${key.padStart(6)}: ${value}`)}`,
    ),
  'blocks in braces': (count) =>
    lines(count, (index) => `server {\n${fields(index, ([key, value]) => `    ${key} ${value};`)}\n}`),
  XML: (count) => `<?xml version="1.0"?>\n<hosts>\n${lines(count, tags)}</hosts>\n`,
  'XML on one line': (count) => `<hosts>${lines(count, tags).replace(/\s/g, '')}</hosts>`,
  'XML that is cut off': (count) => `<hosts>\n${lines(count, tags)}<host><na`,
};

for (const [how, write] of Object.entries(WRITTEN)) {
  t.test(`${how}: one ordinary record is shown, and what differs in others comes with their names`, async (t) => {
    const { text, kind } = await compact(write(200));
    t.equal(kind, 'tree');
    t.match(text, new RegExp(`${hostAt(0).name}.*\\n.*north.*\\n.*8000.*\\n.*guarded`));
    t.match(text, new RegExp(`${hostAt(70).name}(?:.*\\n){1,4}.*open`));
    t.match(text, new RegExp(`${hostAt(120).name}(?:.*\\n){1,5}.*audit`));
    t.ok(text.length > 3600);
  });
}

t.test('records fold by their keys, and one that lacks a key is shown whole', async (t) => {
  const service = (index) =>
    `${word(index)}:\n  image: app:${index}\n  ports:\n    - ${8000 + index}:80\n  restart: always\n  user: svc`;
  const input = lines(120, service);
  const { text } = await compact(input);
  t.match(text, ' · 120 records with the same keys]');
  t.match(text, /also defined \(name and line\): (?!.*ports)/);

  const lacking = service(77).replace('  restart: always\n', '');
  const odd = await compact(input.replace(service(77), lacking));
  t.match(odd.text, lacking);
  t.notMatch(odd.text, 'the same keys');
  for (const doubtful of [`${input}empty: {}\n`, lines(700, service)])
    t.notMatch((await compact(doubtful)).text, 'the same keys');

  const asked = await compact(input, { intent: 'Which service has port 8101?' });
  t.match(asked.text, service(101), 'a match comes with the whole of its record');
});

t.test('records that open with a bare brace are named by their ids', async (t) => {
  const order = (index) => `  {\n    id: 'ord_${word(index)}',\n    total: ${index},\n    paid: true\n  },`;
  const { text } = await compact(`[\n${lines(150, order)}]\n`);
  t.match(text, new RegExp(`also defined.* ord_${word(100)} 503`));
  t.notMatch(text, /\{\n\[…/);
});

t.test("a property list's value is compared, and shown, with the key on the line before it", async (t) => {
  const pair = (key, value) => `\t\t<key>${key}</key>\n\t\t${value}\n`;
  const job = (index, odd) =>
    `\t<dict>\n${pair('Label', `<string>org.${word(index)}</string>`)}` +
    `${pair('KeepAlive', index === odd + 9 ? '<false/>' : '<true/>')}${pair('Hidden', '<false/>')}` +
    `${pair('UserName', `<string>${index === odd ? 'root' : 'svc'}</string>`)}\t</dict>`;
  for (const odd of [60, 2000]) {
    const input = `<?xml version="1.0"?>\n<array>\n${lines(odd + 40, (index) => job(index, odd))}</array>\n`;
    const { text } = await compact(input);
    accountsFor(t, text, input);
    t.match(text, new RegExp(`org.${word(odd)}<(?:.*\\n){1,5}${pair('UserName', '<string>root</string>')}`));
    t.match(text, new RegExp(`org.${word(odd + 9)}<.*\\n${pair('KeepAlive', '<false/>')}`));
    t.notMatch(text, /\]\n\t\t<(?!key)/, 'no value follows a gap');
  }
});

t.test('an odd record is found however late it comes', async (t) => {
  const record = (index) => `- name: job-${index}\n  spec:\n    tries: ${index === 9000 ? 500 : index % 4}`;
  const { text } = await compact(`jobs:\n${lines(12_000, record)}`);
  t.match(text, '- name: job-9000\n  spec:\n    tries: 500');
});

t.test('the intent lifts a record', async (t) => {
  const { name } = hostAt(155);
  const { text } = await compact(WRITTEN['a YAML list'](200), { intent: `Which port does ${name} use?` });
  t.match(text, `- name: ${name}\n  region: south\n  port: 8003`);
});

t.test('a long record that the intent names comes before lines that share more of its words', async (t) => {
  const entry = (index) =>
    `Package: ${word(index)}\n${lines(14, (at) => `Field-${word(at)}: ${word(900 + at)} ${word(index + 500)} and so on and so forth, at length`)}` +
    `Note: which version is installed is up to ${index % 9 ? 'you' : word(70)}\n`;
  const { text } = await compact(lines(90, entry), {
    intent: `Which version of ${word(70)} is installed?`,
    budget: 2500,
  });
  t.match(text, entry(70).slice(0, 600));
});

t.test("a configuration file keeps the file's own line numbers", async (t) => {
  const input = WRITTEN.INI(200);
  accountsFor(t, (await compact(input, { command: "sed -n '41,900p' hosts.ini" })).text, input, 41);
  const numbered = input.replace(/^(?=.)/gm, (_, at) => `${input.slice(0, at).split('\n').length + 40}|`);
  const { text, kind } = await compact(numbered, { tool: 'read_file', path: 'hosts.ini' });
  t.equal(kind, 'tree');
  accountsFor(t, text, numbered, 41);
});

t.test('a snapshot is known by its content, and its open dialog comes first', async (t) => {
  const styles = [
    (role, name, ref) => `- ${role} "${name}" [ref=e${ref}]`,
    (role, name, ref) => `uid=1_${ref} ${role} "${name}"`,
  ];
  for (const row of styles) {
    const dialog = [
      row('dialog', 'Leave?', 901),
      `  ${row('paragraph', 'Drafts are lost', 902)}`,
      `  ${row('button', 'Stay', 903)}`,
    ];
    const rows = lines(900, (index) => row(index % 3 ? 'link' : 'button', word(index), index));
    const page = `### Page\n- Page URL: https://example.com/a\n### Snapshot\n\`\`\`yaml\n${rows}${dialog.join('\n')}\n\`\`\`\n`;
    const { text, kind } = await compact(page);
    t.equal(kind, 'tree');
    includesAll(t, text, [dialog.join('\n'), 'Page URL']);
    t.ok(text.match(/ref=|uid=/g).length > 60);
  }
});

t.test('a run that is taken for a tree keeps its failure', async (t) => {
  const failure = ['Traceback (most recent call last):', '  File "jobs.py", line 88, in run', "KeyError: 'amount'"];
  for (const around of [WRITTEN['a YAML list'](900), WRITTEN.XML(900), routine(4000)])
    includesAll(t, (await compact(`${around}${failure.join('\n')}\n${around}`, { kind: 'tree' })).text, failure);
});

t.test('a failure in the middle of XML on one line is kept', async (t) => {
  const half = lines(2000, tags).replace(/\s/g, '');
  t.match((await compact(`<hosts>${half}FATAL ledger diverged\n${half}`)).text, 'FATAL ledger diverged');
});

t.test('captured trees keep their facts', async (t) => {
  const names = ['cargo-lock-one-git-source', 'junit-xml-one-line', 'k8s-multidoc-three-odd', 'systemctl-show-oom'];
  for (const name of [...names.map((name) => `markup/${name}`), 'reports/multi-document-yaml']) {
    const { output, options, facts } = capture(name);
    const { text, kind } = await compact(output, options);
    t.equal(kind, 'tree', name);
    includesAll(
      t,
      text,
      facts.map((fact) => [fact].flat()[0]),
    );
  }
});

t.test('a record that the intent names is shown to its deepest line', async (t) => {
  const record = (at) =>
    `---\nkind: Job\nmetadata:\n  name: ${at % 20 === 13 ? 'search' : word(at)}\nspec:\n${lines(20, (key) => `  ${word(key + 100)}: same`)}` +
    `  template:\n    spec:\n      resources:\n        limits:\n          memory: ${500 + at}Mi`;
  const { text } = await compact(lines(30, record), { intent: 'what does search get?' });
  t.match(text, 'memory: 513Mi');
});

t.test('a match in a flat list brings the lines whose keys have its path', async (t) => {
  const device = (at) =>
    [`bay = "bay-${at % 5}"`, `id = "valve-${100 + at}"`, `plan.minutes = ${at % 7}`, `plan.start = "06:${10 + at}"`]
      .map((field) => `devices[${at}].${field}`)
      .join('\n');
  t.match(
    (await compact(lines(49, device), { budget: 1500, intent: 'Why did valve-130 stay shut?' })).text,
    device(30),
  );
});

t.test('a comment that matches comes as a paragraph, with the setting that it explains', async (t) => {
  const comment = (at) =>
    at === 120
      ? '# Requests are refused once the upload\n# has passed this size.'
      : `# The ${word(at)} is used for ${word(at + 1)}\n# and for ${word(at + 2)}.`;
  const entry = (at) =>
    `${comment(at)}\n#\n${lines(14, (line) => `# ${word(500 + line)} ${word(at)}`)}${word(at + 300)} = ${at}\n`;
  const { text } = await compact(lines(150, entry), { path: 'app.ini', intent: 'Why is my upload refused?' });
  includesAll(t, text, [comment(120), `${word(420)} = 120`]);
});

t.test('markup within a comment is never shown as if it were in force', async (t) => {
  const filter = (name) => `  <filter>\n    <name>${name}</name>\n    <class>org.example.${name}</class>\n  </filter>`;
  const types = (first) => lines(100, (at) => `  <type>\n    <suffix>${word(first + at)}</suffix>\n  </type>`);
  const unused = `<!--\n${filter('Headers')}\n\n${filter('Throttle')}\n\n${filter('Encoding')}\n-->`;
  const { text } = await compact(`<app>\n${types(0)}${unused}\n${types(100)}</app>\n`, {
    path: 'web.xml',
    intent: 'Is the Throttle on?',
    budget: 1200,
  });
  t.match(text, /\n<!--\n[\s\S]*<name>Throttle<[\s\S]*\n-->\n/);
});

t.test("a setting about errors, or a reference to an error's type, is no failure", async (t) => {
  const input = `${lines(400, (at) => `${word(at)}: ${at}`)}display_errors: Off\nerror_reporting: ALL\nschema: '#/schemas/ImportError'\n${lines(400, (at) => `${word(400 + at)}: 1`)}`;
  t.notMatch((await compact(input, { path: 'app.yaml', budget: 1000 })).text, /error/i);
});

t.test('a count that is printed as hashes is no comment', async (t) => {
  const row = (at) => `${at === 200 ? '    #####' : '       60'}:  ${at}:  return ${word(at)};`;
  t.match((await compact(lines(400, row), { kind: 'tree' })).text, row(200));
});

t.test('a line of a comment that the focus names is shown where its paragraph has no room', async (t) => {
  const comment = lines(8, (at) => `# ${at === 6 ? 'see ticket 4711' : word(at)} ${'and so on '.repeat(12)}`);
  const settings = (first) => lines(200, (at) => `${word(first + at)} = ${at}`);
  const input = `${settings(0)}${comment}${settings(200)}`;
  t.match((await compact(input, { path: 'app.ini', focus: '4711', budget: 400 })).text, 'ticket 4711');
});

t.test("a failure in a description is shown, if it is a command's output", async (t) => {
  const check = (at) =>
    `- name: ${word(at)}\n  summary: |\n    Checked the ${word(at + 1)} module.\n    ${at === 150 ? 'KeyError: currency' : 'Nothing to report.'}`;
  t.match((await compact(lines(300, check), { kind: 'tree', command: 'checks show' })).text, 'KeyError: currency');
});
