import { CARRIAGE_RETURN } from '../../input/text.js';
import { ByLine } from '../by-line.js';

/** Takes a carriage return on stdout as a line end, as a spreadsheet on a Mac saves it, and not as a redraw. */
export class ByRow extends ByLine {
  private isAfterReturn = false;

  override write(bytes: Buffer, stderr: boolean): void {
    if (stderr || bytes.length === 0 || !(this.isAfterReturn || bytes.includes(CARRIAGE_RETURN)))
      return super.write(bytes, stderr);
    const text = bytes.toString('latin1');
    const rest = this.isAfterReturn && text.startsWith('\n') ? text.slice(1) : text;
    this.isAfterReturn = text.endsWith('\r');
    super.write(Buffer.from(rest.replace(/\r\n?/g, '\n'), 'latin1'), false);
  }
}
