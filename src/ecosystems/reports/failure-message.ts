import { stripVTControlCharacters } from 'node:util';

const MAX_LINES = 12;
const MAX_LINE_LENGTH = 200;
const MAX_FRAMES = 3;
const FRAME = /^\s*at\s/;
const RUNTIME_FRAME = /[( ](node:|internal\/)|<anonymous>\)?$/;
const ERROR_LINE = /^[#\s]{0,20}\w{0,40}(Error|Exception)\b/m;

/** The first lines of a failure, with only the top of its stack. */
export function failureMessage(text: string): string {
  let frames = 0;
  return stripVTControlCharacters(text.slice(0, 8000))
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd())
    .filter((line) => line !== '' && !line.includes('/probe/probe.cjs'))
    .filter((line) => !(FRAME.test(line) && (RUNTIME_FRAME.test(line) || ++frames > MAX_FRAMES)))
    .slice(0, MAX_LINES)
    .join('\n');
}

/** The first error that a command printed, for a failure that came without a reason. */
export function firstErrorIn(output: string): string | undefined {
  const text = stripVTControlCharacters(output.slice(-1_000_000));
  const start = ERROR_LINE.exec(text)?.index;
  return start === undefined ? undefined : failureMessage(text.slice(start));
}
