import type { Finding } from '../../../model/finding.ts';
import { isTestOrBuilt } from './formats/commands.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { isOwnFile } from './load.ts';
import type { PinSource } from './pin.ts';
import { blankComments, lineOf, lineStarts } from './syntax/lines.ts';

const CALLBACK_HANDLER =
  /\(\s*_?(?:event|evt)\b[^,()]{0,80},\s*_?(?:context|ctx)?\b[^,()]{0,80},\s*(?:callback|cb|done)\b[^,()]{0,80},?\s*\)\s*(?:=>|\{|:)/;

/** Whether a file selects a Lambda runtime from Node 24 on, where handlers get no callback. */
export function dropsCallbacks(text: string): boolean {
  return Array.from(text.matchAll(/nodejs(\d+)\.x|lambda[/-]nodejs:(\d+)/g)).some(
    (match) => Number(match[1] ?? match[2]) >= 24,
  );
}

/** Tests pass a callback themselves, so they stay green while the deployed function fails. */
export async function findCallbackHandlers(source: PinSource): Promise<Finding[]> {
  const message = 'Lambda does not support handlers that take a callback from Node 24 on. Make this one async.';
  const findings: Finding[] = [];
  for (const file of source.files.filter((path) => /\.[cm]?[jt]s$/.test(path))) {
    if (!isOwnFile(file) || isTestOrBuilt(file)) continue;
    const text = new TextDecoder().decode((await source.readBytes(file)).subarray(0, MAX_FILE_BYTES));
    const at = blankComments(text).search(CALLBACK_HANDLER);
    if (at < 0) continue;
    findings.push({ code: 'lambda-callback', message, file, line: lineOf(lineStarts(text), at), needsPerson: true });
  }
  return findings;
}
