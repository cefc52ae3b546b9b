import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

export const MAX_NESTING = 1500;

const MEASURE = `
const { parseSync } = await import(process.argv[1]);
const text = (await import('node:fs')).readFileSync(0, 'utf8');
let level = [parseSync('file', text, { lang: process.argv[2] }).program];
for (let depth = 0; level.length > 0; depth++) {
  if (depth > ${MAX_NESTING}) process.exit(1);
  level = level.flatMap((node) => Object.values(node).flat().filter((child) => child?.type));
}`;

const [OPENS, CLOSES, CHAINS, ENDS] = [1, 2, 3, 4];
const KINDS = new Uint8Array(128);
for (const [kind, marks] of ['', '([{', ')]}', '+-*/%.?!~<&|^=`', ';,'].entries()) {
  for (const mark of marks) KINDS[mark.charCodeAt(0)] = kind;
}

/** oxc recurses, and a stack that overflows in native code ends the process. So a file that may be deep is tried in another. */
export function nestsTooDeeply(text: string, lang: string): boolean {
  if (text.length < MAX_NESTING || !mayBeDeep(text)) return false;
  const parser = pathToFileURL(createRequire(import.meta.url).resolve('oxc-parser')).href;
  const args = ['--input-type=module', '--eval', MEASURE, parser, lang];
  return spawnSync(process.execPath, args, { input: text, env: {}, stdio: ['pipe', 'ignore', 'ignore'] }).status !== 0;
}

/** Counts open brackets, and the operators of the expression at each of them. Strings count too, which only costs a try. */
function mayBeDeep(text: string): boolean {
  const outer: number[] = [];
  let depth = 0;
  for (let index = 0; index < text.length && depth < MAX_NESTING; index++) {
    const kind = KINDS[text.charCodeAt(index)];
    if (!kind) continue;
    if (kind === OPENS) outer.push(++depth);
    else if (kind === CLOSES) depth = outer.pop() ?? depth;
    else if (kind === CHAINS) depth++;
    else if (kind === ENDS) depth = outer.at(-1) ?? 0;
  }
  return depth >= MAX_NESTING || text.split('else', MAX_NESTING).length >= MAX_NESTING;
}
