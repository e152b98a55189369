const COLOURS = ['#0b5cad', '#8a8a8a', '#c98500', '#b3261e', '#1b7f4b', '#7b3fb0', '#00838f', '#5d4037'];
const [LEFT, TOP, WIDTH, HEIGHT] = [56, 20, 460, 280];

/** An SVG chart of recall against budget, with budgets evenly spaced. `series` maps a name to its recalls. */
export function recallChart(budgets, series) {
  const x = (at) => LEFT + (WIDTH * at) / Math.max(1, budgets.length - 1);
  const y = (recall) => Math.round(TOP + HEIGHT * (1 - recall));
  const text = (left, top, words, more = '') =>
    `<text x="${left}" y="${top}" ${more}>${String(words).replace(/[<&]/g, '')}</text>`;
  const grid = [0, 0.25, 0.5, 0.75, 1].map(
    (recall) =>
      `<path d="M${LEFT} ${y(recall)}h${WIDTH}" stroke="#ddd"/>${text(LEFT - 8, y(recall) + 4, recall, 'text-anchor="end"')}`,
  );
  const ticks = budgets.map((budget, at) =>
    text(x(at), TOP + HEIGHT + 20, budget.toLocaleString('en'), 'text-anchor="middle"'),
  );
  const lines = [...series].map(([name, recalls], index) => {
    const colour = COLOURS[index % COLOURS.length];
    const points = recalls.map((recall, at) => `${x(at)},${y(recall)}`).join(' ');
    const key = `<path d="M${LEFT + WIDTH + 24} ${TOP + 20 * index}h18" stroke="${colour}" stroke-width="3"/>`;
    return `<polyline points="${points}" fill="none" stroke="${colour}" stroke-width="2.5"/>${key}${text(LEFT + WIDTH + 48, TOP + 20 * index + 4, name)}`;
  });
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 350" font-family="sans-serif" font-size="13">',
    '<rect width="720" height="350" fill="#fff"/>',
    text(LEFT + WIDTH / 2, 342, 'budget in characters', 'text-anchor="middle"'),
    text(-TOP - HEIGHT / 2, 14, 'recall', 'text-anchor="middle" transform="rotate(-90)"'),
    ...grid,
    ...ticks,
    ...lines,
    '</svg>\n',
  ].join('\n');
}
