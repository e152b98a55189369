import t from 'tap';
import { createSession } from 'weir';
import { shortenBlocks } from '../../dist/hosts/common/blocks.js';
import { ARTICLE } from './texts.js';

t.test('a caller that knows nothing of shares still keeps one budget for a result', async (t) => {
  const shorten = async (result) => {
    const { text } = await createSession().compact({ tool: 'notes', result });
    return text === result ? undefined : text;
  };
  const image = { type: 'image', data: 'A'.repeat(9000) };
  const text = { type: 'text', text: ARTICLE.slice(0, 4500) };
  const resource = { type: 'resource', resource: { uri: 'note:1', text: text.text } };
  t.equal(await shortenBlocks([text, image], shorten), undefined);
  for (const blocks of [[text, text], [resource, text], Array(100).fill(resource)]) {
    const shortened = await shortenBlocks([image, ...blocks], shorten);
    t.match(shortened, { length: 2, 0: image, 1: { type: 'text', text: /^\[weir: / } });
    t.ok(shortened[1].text.length <= 4000);
  }
});
