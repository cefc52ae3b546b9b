import { z } from 'zod';
import type { Leash, Tool, ToolResult } from '../agents/agent.ts';
import { LIMIT_WORDS } from '../verify/compare.ts';
import { trimOutput } from './trim-output.ts';

export type Access = 'none' | 'read' | 'write';

interface WorkingTool extends Tool {
  use(input: unknown): Promise<ToolResult>;
}

const ROOM = { read: 24_000, search: 8000, run: 8000 };
const READ_LINES = 400;
const MAX_EDITED_BYTES = 512 * 1024;

/**
 * Arguments travel as variables, so nothing that a model writes becomes part of these scripts.
 * Small models call the repository's root `/`.
 */
const INSIDE = `PATH=/usr/bin:/bin; root=$(pwd -P)
case "$FILE" in /*) [ ! -e ".$FILE" ] || FILE=".$FILE";; esac
case "$(realpath -m -- "$FILE")/" in "$root"/.git/*) false;; "$root"/*) ;; *) false;; esac ||
  { echo 'That path is outside the repository. Give one from its root, such as src/index.js.'; exit 1; }
`;
const SCRIPTS = {
  read: `if [ -d "$FILE" ]; then ls -Ap -- "$FILE"; else sed -n -e "$FROM,$TO p" -e "$TO q" -- "$FILE"; fi`,
  search: `grep -rnIP --exclude-dir=.git --exclude-dir=node_modules -e "$PATTERN" -- "$FILE" | head -n 200`,
  load: `[ -f "$FILE" ] || { echo 'There is no such file.'; exit 1; }
head -c ${MAX_EDITED_BYTES + 1} -- "$FILE" >"$HOME/.edited" && base64 "$HOME/.edited"`,
  save: `mkdir -p -- "$(dirname -- "$FILE")" && base64 -d >"$FILE"`,
};

const argument = (max: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(max)
    .refine((value) => !value.includes('\0'), 'It must not hold a NUL');
const path = argument(1000).describe("From the repository's root");
const failure = (text: string): ToolResult => ({ text, failed: true });

/** Every tool is a command in the sandbox, so not even a link that the repository planted leads anywhere else. */
export function toolsFor(access: Access, shell: Leash['shell']): WorkingTool[] {
  async function script(name: keyof typeof SCRIPTS, variables: Record<string, string>, input?: string) {
    const { exitCode, output } = await shell(INSIDE + SCRIPTS[name], { variables, input });
    return { text: output, failed: exitCode !== 0 };
  }

  const read = tool(
    'read',
    `Read up to ${READ_LINES} lines of a file, or list a folder.`,
    { path, from: z.int().min(1).optional().describe('The first line') },
    async ({ path, from = 1 }) => {
      const result = await script('read', { FILE: path, FROM: String(from), TO: String(from + READ_LINES) });
      const lines = result.text.slice(0, ROOM.read).split('\n');
      if (result.text.length <= ROOM.read && lines.length <= READ_LINES + 1) return result;
      const shown = lines.slice(0, Math.max(1, Math.min(READ_LINES, lines.length - 1)));
      return { ...result, text: `${shown.join('\n')}\n[It goes on at line ${from + shown.length}.]` };
    },
  );
  const search = tool(
    'search',
    'Find the lines that match a regular expression. node_modules is searched only when the path lies in it.',
    { pattern: argument(1000), path: path.optional() },
    async ({ pattern, path = '.' }) => {
      const result = await script('search', { FILE: path, PATTERN: pattern });
      return { ...result, text: trimOutput(result.text, ROOM.search) || 'Nothing matches.' };
    },
  );
  const edit = tool(
    'edit',
    'Replace the one place in a file where `old` stands with `new`. Without `old`, write `new` as the whole file.',
    { path, old: z.string().optional(), new: z.string().max(MAX_EDITED_BYTES) },
    async ({ path, old, new: fresh }) => {
      const loaded = old ? await script('load', { FILE: path }) : undefined;
      if (loaded?.failed) return loaded;
      const edited = loaded && old ? spliced(Buffer.from(loaded.text, 'base64'), old, fresh) : Buffer.from(fresh);
      if (typeof edited === 'string') return failure(edited);
      const saved = await script('save', { FILE: path }, edited.toString('base64'));
      return saved.failed ? saved : { text: 'Done.', failed: false };
    },
  );
  const run = tool(
    'run',
    "Run a shell command in the repository's root, with the dependencies installed and no network.",
    { command: argument(20_000) },
    async ({ command }) => {
      const { exitCode, endedBy, output } = await shell(command, {});
      const end = endedBy ? LIMIT_WORDS[endedBy] : `exited with ${exitCode}`;
      return { text: `${trimOutput(output, ROOM.run)}\n[It ${end}.]`.trimStart(), failed: exitCode !== 0 };
    },
  );
  return { none: [], read: [read, search], write: [read, search, edit, run] }[access];
}

function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  use: (input: z.output<z.ZodObject<Shape, z.core.$strict>>) => Promise<ToolResult>,
): WorkingTool {
  // Strict, since `edit` with a misspelt `old` would overwrite the file.
  const input = z.strictObject(shape);
  return {
    ...{ name, description, input },
    async use(given) {
      const { data, error } = input.safeParse(given);
      return error ? failure(`The input is not valid.\n${z.prettifyError(error)}`) : use(data);
    },
  };
}

/** By bytes, and in the file's own line endings, so that nothing else in it moves. Text is a complaint. */
function spliced(bytes: Buffer, old: string, fresh: string): Buffer | string {
  if (bytes.length > MAX_EDITED_BYTES) return 'The file is over 512 KB.';
  const withCrlf = (text: string): string => text.replace(/\r?\n/g, '\r\n');
  const crlf = bytes.includes('\r\n') && bytes.includes(withCrlf(old));
  const [sought, put] = crlf ? [withCrlf(old), withCrlf(fresh)] : [old, fresh];
  const at = bytes.indexOf(sought);
  if (at < 0) return '`old` is not in the file. Read it, and copy the text exactly.';
  if (bytes.includes(sought, at + 1)) return '`old` is in the file more than once. Give more of the text around it.';
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(put), bytes.subarray(at + Buffer.byteLength(sought))]);
}
