import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Args } from '../../session/call.js';
import { hashOf } from '../../session/hash.js';
import type { CopyFolder } from '../../session/keep.js';
import type { CopyStore } from '../../session/profile.js';
import { pageOf } from './pages.js';
import type { ProxyResult } from './results.js';

/** Short enough for a small model to copy. */
const ID_CHARS = 12;
const ID = new RegExp(`^[\\da-f]{${ID_CHARS}}$`);
const NAME_HASH_CHARS = 4;

const INPUT_SCHEMA = {
  type: 'object',
  properties: {
    id: { type: 'string', description: 'The id shown in the shortened result' },
    start_line: { type: 'integer', description: 'The first line is 1' },
    end_line: { type: 'integer' },
    start_column: { type: 'integer', description: 'To continue inside a very long line' },
  },
  required: ['id'],
};

const errorResult = (text: string): ProxyResult => ({ text, isError: true });

/** The tool that the proxy adds so that a model can read what was cut. It also saves the copies that it reads from. */
export class CopyTool implements CopyStore {
  name: string;
  private readonly serverKey: string;

  constructor(
    command: string[],
    private readonly copies: CopyFolder,
    private readonly folder: string,
    private readonly pageChars: number,
  ) {
    // The name differs for each server, since some clients put the tools of all their servers into one list.
    this.name = `weir_read_${hashOf(JSON.stringify(command)).slice(0, NAME_HASH_CHARS)}`;
    this.serverKey = JSON.stringify([process.cwd(), command]);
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

  /** Renames this tool if one of the server's own tools has the same name. */
  avoidName(name: unknown): void {
    if (name === this.name) this.name += '_2';
  }

  save(text: string): string | undefined {
    const id = hashOf(text).slice(0, ID_CHARS);
    const file = this.copies.open();
    file?.append(text);
    return file?.seal(this.hashFor(id)) && this.labelOf(id);
  }

  read(rawArgs: unknown): ProxyResult {
    const args = new Args(rawArgs);
    const id = args.text('id')?.trim() ?? '';
    if (!ID.test(id)) return errorResult(`The id must be the ${ID_CHARS} characters shown in the shortened result.`);
    const [startLine = 1, endLine = Infinity, startColumn = 1] = ['start_line', 'end_line', 'start_column'].map(
      (name) => args.positiveInteger(name),
    );
    try {
      const text = readFileSync(join(this.folder, `weir-${this.hashFor(id)}.txt`), 'utf8');
      return pageOf(text, { startLine, endLine, startColumn }, this.pageChars);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT') return errorResult(`The copy ${id} could not be read (${code}).`);
      return errorResult(
        `This server has no copy ${id}. Old copies are removed; calling the original tool again saves a new copy.`,
      );
    }
  }

  private labelOf(id: string): string {
    return `id ${id}, which the tool ${this.name} reads`;
  }

  /**
   * The file name depends on the server too, so an id never opens another server's copy, and stays valid after a
   * restart.
   */
  private hashFor(id: string): string {
    return hashOf(this.serverKey + id);
  }
}
