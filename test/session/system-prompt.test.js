import t from 'tap';
import { MARKER_SENTENCES, withMarkerSentences } from '../../dist/session/system-prompt.js';

const ON = { enabled: true, explainMarkers: true };

t.test('the sentences are short, and give no directions', async (t) => {
  t.ok(MARKER_SENTENCES.split(/\s+/).length <= 80);
  t.notMatch(MARKER_SENTENCES, /\b(?:you|must|should|please|do not|always)\b/i);
});

t.test('they are appended once, unless a setting turns them off', async (t) => {
  const system = withMarkerSentences('Be brief.', ON);
  t.equal(system, `Be brief.\n\n${MARKER_SENTENCES}`);
  t.equal(withMarkerSentences(system, ON), system);
  t.equal(withMarkerSentences('', ON), MARKER_SENTENCES);
  t.equal(withMarkerSentences('Be brief.', { ...ON, explainMarkers: false }), 'Be brief.');
  t.equal(withMarkerSentences('Be brief.', { ...ON, enabled: false }), 'Be brief.');
});
