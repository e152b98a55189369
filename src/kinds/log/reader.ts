import { counted } from '../../digest/markers.js';
import { type Candidate, pack, STDERR_MARK } from '../../digest/pack.js';
import { RUN } from '../../select/tiers.js';
import type { Draft, LinePiece } from '../draft.js';
import { wantedIn } from '../by-line.js';
import { type Body, remarksCost } from '../../digest/digest.js';
import type { LineReader, View } from '../reader.js';
import { Collector } from './collector.js';
import { FEW } from './novelty.js';
import { hasTimesToCut, presentable, type Style } from './present.js';
import { type Row, rowsOf } from './rows.js';
import { score } from './score.js';
import { WARNING } from '../../signals/failure.js';
import { dataIn } from './shapes.js';

/** The log reader's share of another reader's digest. */
interface LogCandidates {
  candidates: Candidate[];
  remarks: string[];
  failures: number;
}

/** Reduces logs and terminal output. The other readers hand it the lines that they do not recognise. */
export class LogReader extends Collector implements LineReader {
  /** Scored lines, for `pack`. */
  candidates(view: View): LogCandidates {
    return this.present(this.scored(view), view, 'none');
  }

  draft(view: View): Draft {
    const { candidates, remarks, failures } = this.candidates(view);
    const pieces = new Map<Candidate, LinePiece>();
    for (const quote of candidates) {
      const features = quote.score >= 20 ? { failure: quote.score / 100 } : { plain: quote.score / 5 };
      pieces.set(quote, { place: quote.line, size: quote.text.length, features, quotes: [quote] });
    }
    for (const [{ needs }, piece] of pieces) piece.owner = needs && pieces.get(needs);
    const layout = { firstLine: this.firstLine, lastLine: view.unfinished?.at(-1)?.number ?? this.lastLine };
    return { pieces: [...pieces.values()], layout, plan: RUN, remarks, failures };
  }

  render(view: View): Body {
    const rows = this.scored(view);
    const layout = { firstLine: this.firstLine, lastLine: view.unfinished?.at(-1)?.number ?? this.lastLine };
    const attempt = (cutsTimes: Style['cutsTimes']): Body & { bestLeftOut: number } => {
      const { candidates, remarks, failures } = this.present(rows, view, cutsTimes);
      const room = { ...view, chars: view.chars - remarksCost(remarks) };
      return { ...pack(candidates, room, { ...layout, closesGaps: true }), remarks, failures };
    };
    // Times are worth their room only while nothing else needs it. Those of failures go last.
    const body = attempt('none');
    if (body.bestLeftOut === 0 || !hasTimesToCut(rows)) return body;
    const tighter = attempt('routine');
    return tighter.bestLeftOut < WARNING.weight ? tighter : attempt('all');
  }

  private scored(view: View): Row[] {
    // Amid binary data, a short line with a bad character in it is more of the same.
    const hasBinary = this.totals.data['binary data'] > 0;
    const texts = this.entries(view.unfinished ?? []).filter(
      ({ line }) => !dataIn(line) && !(hasBinary && line.text.includes('\ufffd')),
    );
    const rows = rowsOf(texts, this.shapes, this.update);
    score(rows, { exitCode: view.exitCode, room: view.chars, isUpdate: this.update > 0 });
    return rows;
  }

  private present(rows: Row[], view: View, cutsTimes: Style['cutsTimes']): LogCandidates {
    const { candidates, remarks } = presentable(rows, {
      room: view.chars,
      cutsTimes,
      leastRepeats: this.update > 0 ? 2 : 3,
      wanted: wantedIn(this.hints),
    });
    const { failures, familiar, data } = this.totals;
    if (candidates.some(({ stderr, score }) => stderr && score > 0)) remarks.unshift(`${STDERR_MARK}is stderr`);
    if (familiar > FEW) remarks.push(`${counted(familiar, 'line')} like earlier ones`);
    for (const [what, chars] of Object.entries(data)) {
      if (chars > 0) remarks.push(`${counted(chars, 'char')} of ${what}`);
    }
    const unfinished = rows.filter((row) => row.isFailure && row.number > this.lastLine);
    return { candidates, remarks, failures: failures + unfinished.length };
  }
}
