import { type DigestBody, remarksCost } from '../../../digest/digest.js';
import { LINE_FEED } from '../../../input/text.js';
import type { Reader, RenderRequest } from '../../reader.js';

const REMARKS = ['XML split into one line per tag'];

/** Splits XML that came on one line into a line for each tag. Those are not the input's lines, so they get no numbers. */
export class XmlTagSplitter implements Reader {
  private lineEnds = 0;
  private last = '\n';

  constructor(private readonly reader: Reader) {}

  get lines(): number {
    return this.lineEnds + Number(this.last !== '\n');
  }

  write(bytes: Buffer, stderr: boolean): void {
    for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) this.lineEnds++;
    if (stderr || bytes.length === 0) return this.reader.write(bytes, stderr);
    const text = this.last + bytes.toString('latin1');
    this.last = text.at(-1)!;
    this.reader.write(Buffer.from(text.replaceAll('><', '>\n<').slice(1), 'latin1'), false);
  }

  end(): void {
    this.reader.end();
  }

  render(request: RenderRequest): DigestBody {
    const body = this.reader.render({ ...request, chars: request.chars - remarksCost(REMARKS) });
    return {
      ...body,
      shown: body.shown.map((shown) => ({ ...shown, line: 0 })),
      remarks: [...body.remarks, ...REMARKS],
    };
  }
}
