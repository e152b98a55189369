import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Args } from '../../session/call.js';
import { hashOf } from '../../session/hash.js';
import type { CopyFolder } from '../../session/keep.js';
import type { CopyStore } from '../../session/profile.js';
import { pageOf } from './pages.js';
import type { ToolAnswer } from './results.js';

/** Short enough for a small model to copy. */
const ID_CHARS = 12;
const ID = new RegExp(`^[\\da-f]{${ID_CHARS}}$`);
const NAME_HASH_CHARS = 4;

const INPUT_SCHEMA = {
  type: 'object',
  properties: {
    id: { type: 'string', description: 'As the shortened result gives it' },
    start_line: { type: 'integer', description: 'From 1' },
    end_line: { type: 'integer' },
    start_column: { type: 'integer', description: 'To go on within a very long line' },
  },
  required: ['id'],
};

const failure = (text: string): ToolAnswer => ({ text, isError: true });

/** The tool that the proxy adds, by which a model reads what was cut. It saves the copies too. */
export class CopyTool implements CopyStore {
  name: string;
  private readonly server: string;

  constructor(
    command: string[],
    private readonly keeper: CopyFolder,
    private readonly folder: string,
    private readonly pageChars: number,
  ) {
    // Some clients put the tools of all their servers into one list.
    this.name = `weir_read_${hashOf(JSON.stringify(command)).slice(0, NAME_HASH_CHARS)}`;
    this.server = JSON.stringify([process.cwd(), command]);
  }

  get definition(): object {
    return {
      name: this.name,
      description: "Read lines that were left out of a shortened result of this server's tools.",
      inputSchema: INPUT_SCHEMA,
      annotations: { readOnlyHint: true, openWorldHint: false },
    };
  }

  get pathChars(): number {
    return this.labelOf('0'.repeat(ID_CHARS)).length;
  }

  /** Takes the name of one of the server's own tools, which has the right to it. */
  avoid(name: unknown): void {
    if (name === this.name) this.name += '_2';
  }

  save(text: string): string | undefined {
    const id = hashOf(text).slice(0, ID_CHARS);
    const file = this.keeper.open();
    file?.append(text);
    return file?.seal(this.hashFor(id)) && this.labelOf(id);
  }

  read(given: unknown): ToolAnswer {
    const args = new Args(given);
    const id = args.text('id')?.trim() ?? '';
    if (!ID.test(id)) return failure(`The id must be the ${ID_CHARS} characters that a shortened result gives.`);
    const [startLine = 1, endLine = Infinity, startColumn = 1] = ['start_line', 'end_line', 'start_column'].map(
      (name) => args.positiveInteger(name),
    );
    try {
      const text = readFileSync(join(this.folder, `weir-${this.hashFor(id)}.txt`), 'utf8');
      return pageOf(text, { startLine, endLine, startColumn }, this.pageChars);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT') return failure(`The copy ${id} could not be read (${code}).`);
      return failure(`This server has no copy ${id}. Old copies are removed; a new call of the tool makes a new one.`);
    }
  }

  private labelOf(id: string): string {
    return `id ${id}, which the tool ${this.name} reads`;
  }

  /** A file is named by its server too, so an id leads to no other server's copy, and holds after a restart. */
  private hashFor(id: string): string {
    return hashOf(this.server + id);
  }
}
