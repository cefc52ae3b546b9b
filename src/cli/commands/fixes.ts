import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Board } from '../../board/board.ts';
import type { RememberedFix } from '../../board/fixes.ts';
import { DroverError } from '../../model/errors.ts';
import { SKILL_NAME } from '../../repair/read-skill.ts';
import { skillFromFix } from '../../repair/skill-from-fix.ts';
import { withBoard } from '../settings.ts';
import { columns, oneLine, plain, print } from '../views/text.ts';

async function findFix(board: Board, name: string): Promise<RememberedFix> {
  const fix = (await board.fixes.list()).find(({ id }) => String(id) === name.replace(/^(#|remembered-)/, ''));
  if (fix) return fix;
  throw new DroverError('unknown-fix', `No fix ${name} is remembered.`, 'List them with: drover fixes');
}

export function listFixes({ json }: { json?: boolean }): Promise<void> {
  return withBoard(async (board) => {
    const fixes = await board.fixes.list();
    if (json) return print(JSON.stringify({ fixes }, null, 2));
    if (fixes.length === 0) return print('No fix is remembered.');
    const cells = fixes.map(({ id, uses, row, agent, signature }) => [id, uses, `#${row}`, agent, signature]);
    print(
      ...columns([['fix', 'uses', 'from', 'by', 'signature'], ...cells.map((line) => line.map(String).map(oneLine))]),
    );
  });
}

export function showFix(name: string): Promise<void> {
  return withBoard(async (board) => {
    const { signature, patch } = await findFix(board, name);
    print(oneLine(signature), '', plain(patch));
  });
}

export function forgetFixes(names: readonly string[]): Promise<void> {
  return withBoard(async (board) => {
    for (const { id } of await Promise.all(names.map((name) => findFix(board, name)))) {
      await board.fixes.forget(id);
      print(`Fix ${id} is forgotten. Changes that already hold it keep it.`);
    }
  });
}

export function exportFix(name: string, folder: string): Promise<void> {
  return withBoard(async (board) => {
    const fix = await findFix(board, name);
    const skill = basename(resolve(folder));
    if (!SKILL_NAME.safeParse(skill).success) {
      throw new DroverError(
        'usage',
        `"${skill}" is no name for a skill.`,
        'Use lower-case letters and digits, joined by -.',
      );
    }
    if (!(await mkdir(folder, { recursive: true }).catch(() => undefined))) {
      throw new DroverError(
        'usage',
        `${folder} is already there, or cannot be made.`,
        "Name the skill's own, new folder.",
      );
    }
    for (const [file, text] of Object.entries(skillFromFix(skill, fix))) await writeFile(join(folder, file), text);
    print(`Wrote ${oneLine(folder)}. Read it, and name it in a migration's repair.skills.`);
  });
}
