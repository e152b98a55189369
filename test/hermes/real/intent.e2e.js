import t from 'tap';
import { lines } from '../../support/index.js';
import { Hermes } from './hermes.js';

t.test("the user's request and the model's last words choose what a digest shows", async (t) => {
  // Each paragraph is as rare as any other.
  const word = (n) => [...String(n * 7919)].map((digit) => 'ba ko ri mu se ta lo ni fe du'.split(' ')[digit]).join('');
  const facts = { 137: ['lighthouse', 'Bergen'], 291: ['penguin', 'Tromso'] };
  const paragraph = (n, [thing, place] = [word(n + 1), word(n + 500)]) =>
    `The keeper of the ${thing} station went to ${place}, where ${word(n + 900)} and ${word(n + 1400)} had a house.\n`;
  const files = { 'handbook.md': `# Handbook\n\n${lines(800, (n) => paragraph(n, facts[n]))}` };
  for (const useIntent of [true, false]) {
    const hermes = await Hermes.setUp(t, { files, settings: useIntent ? {} : { useIntent } });
    hermes.request = 'Where did the lighthouse keeper go?';
    await hermes.chat(async (model) => {
      model.words = 'I will also see about the penguins.';
      const { content } = await model.call('read_file', { path: 'handbook.md', limit: 2000 });
      t.same([content.includes('to Bergen'), content.includes('to Tromso')], [useIntent, useIntent]);
    });
  }
});
