// Made-up logs without a failure. Each has an opening, routine lines with two events among them, and a closing line.

const ROUTINE_LINES = 600;
const pick = (words, index) => words.split(' ')[index % words.split(' ').length];
const question = (about, ask, ...answers) => ({ about, ask, answers });

/** The first two questions are about the opening and the closing line, and the others about the events. */
function log(name, command, { opening, routine, events, closing }, questions) {
  const lines = Array.from({ length: ROUTINE_LINES }, (_, index) => routine(index));
  lines.splice(Math.floor(ROUTINE_LINES * 0.66), 0, events[1]);
  lines.splice(Math.floor(ROUTINE_LINES * 0.33), 0, events[0]);
  return {
    name,
    command,
    exitCode: 0,
    text: `${[opening, ...lines, closing].join('\n')}\n`,
    questions: questions.map((asked, at) => question(at < 2 ? 'main' : 'detail', ...asked)),
  };
}

export const LOGS = [
  log(
    'bundle',
    'npm run build',
    {
      opening: 'building project storefront for production',
      routine: (n) => `transformed src/${pick('cart search account home', n)}/${pick('view model style', n)}-${n}.ts`,
      events: ['warning: package leftpad is deprecated', 'using cached assets from bucket heron'],
      closing: 'bundle written to out/release in 48.3 s',
    },
    [
      ['Which project was built?', 'storefront'],
      ['Where was the bundle written?', 'out/release'],
      ['Which package is deprecated?', 'leftpad'],
      ['Which bucket did the cached assets come from?', 'heron'],
    ],
  ),
  log(
    'migration',
    'manage migrate',
    {
      opening: 'Connected to database ledger as user deploy',
      routine: (n) =>
        `Applying ${pick('billing orders users', n)}.${n}_${pick('add_index rename add_column drop', n)}... OK`,
      events: ['WARNING: table invoices was locked for 41 seconds', 'Installed extension pgcrypto'],
      closing: 'Schema is now at revision quartz',
    },
    [
      ['Which database was migrated?', 'ledger'],
      ['Which revision is the schema at now?', 'quartz'],
      ['Which table was locked?', 'invoices'],
      ['Which extension was installed?', 'pgcrypto'],
    ],
  ),
  log(
    'training',
    'python train.py',
    {
      opening: 'Training on dataset birdsong with seed 7',
      routine: (n) => `step ${n} loss ${(3 / (1 + n / 50)).toFixed(3)} throughput ${900 + (n % 37)} samples/s`,
      events: ['Switching the optimizer to AdamW', 'Saved checkpoint to runs/falcon.pt'],
      closing: 'Finished with validation accuracy 91.7',
    },
    [
      ['Which dataset was used for training?', 'birdsong'],
      ['What was the validation accuracy?', '91.7'],
      ['Which optimizer did it switch to?', 'AdamW'],
      ['Where was the checkpoint saved?', 'runs/falcon.pt'],
    ],
  ),
  log(
    'backup',
    'backup run',
    {
      opening: 'Starting backup of host marigold',
      routine: (n) => `copied /srv/${pick('photos mail notes', n)}/file-${n}.dat (${(n * 37) % 900} kB)`,
      events: ['warning: skipped socket /run/agent.sock', 'Compression changed to zstd'],
      closing: 'Snapshot autumn saved, 600 files',
    },
    [
      ['Which host was backed up?', 'marigold'],
      ['What is the name of the saved snapshot?', 'autumn'],
      ['Which socket was skipped?', 'agent.sock'],
      ['Which compression was it changed to?', 'zstd'],
    ],
  ),
  log(
    'web-server',
    'journalctl -u web',
    {
      opening: 'INFO server listening on port 8443',
      routine: (n) => `INFO ${pick('GET GET POST', n)} /api/${pick('items carts users tags', n)}/${n} 200 ${n % 83}ms`,
      events: ['INFO feature flag darkmode turned on by admin', 'WARN certificate for shop.example expires soon'],
      closing: 'INFO shutting down for maintenance',
    },
    [
      ['Which port did the server listen on?', '8443'],
      ['Why did the server shut down?', 'maintenance'],
      ['Which feature flag was turned on?', 'darkmode'],
      ['Whose certificate expires soon?', 'shop.example'],
    ],
  ),
  log(
    'deploy',
    'deploy apply',
    {
      opening: 'Deploying to cluster tundra',
      routine: (n) => `pod/${pick('api worker cron', n)}-${n} ${pick('scheduled pulled started ready', n)}`,
      events: ['Draining node osprey before the upgrade', 'Warning: volume archive is nearly full'],
      closing: 'Release 5.12.3 is live',
    },
    [
      ['Which cluster was deployed to?', 'tundra'],
      ['Which release is live?', '5.12.3'],
      ['Which node was drained?', 'osprey'],
      ['Which volume is nearly full?', 'archive'],
    ],
  ),
  log(
    'import',
    'etl import',
    {
      opening: 'Reading records from supplier Northwind',
      routine: (n) => `batch ${n} ${pick('parsed validated stored', n)}: ${500 + (n % 13)} rows`,
      events: ['Converting prices from currency NOK', 'WARNING: column postcode was truncated'],
      closing: 'Imported 101187 rows in all',
    },
    [
      ['Which supplier did the records come from?', 'Northwind'],
      ['How many rows were imported in all?', '101187', '101,187'],
      ['Which currency were prices converted from?', 'NOK'],
      ['Which column was truncated?', 'postcode'],
    ],
  ),
  log(
    'crawl',
    'crawler start',
    {
      opening: 'Crawling site recipes.example with 4 workers',
      routine: (n) => `fetched /${pick('soup bread salad cake pie', n)}/${n} in ${40 + (n % 61)} ms`,
      events: ['robots.txt excludes the folder /drafts', 'Found a translation into Portuguese'],
      closing: 'Index written to search.db',
    },
    [
      ['Which site was crawled?', 'recipes.example'],
      ['Which file was the index written to?', 'search.db'],
      ['Which folder does robots.txt exclude?', 'drafts'],
      ['Which language was a translation found in?', 'Portuguese'],
    ],
  ),
];
