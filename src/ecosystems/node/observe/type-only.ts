import { tokenOffsets } from '../probe/coverage/tokens.ts';

const RUNTIME_WORD = /^(const|let|var|function|class|enum|default|new|await|require|return)\b/;
const TYPE_STATEMENT = /^(import\s+[^'"\s]|export\s+(type|interface|declare)\b|(type|interface|declare)\s)/;

/**
 * Whether a TypeScript file leaves nothing to run. Judged by the statements that start a line, so a file that is laid
 * out unusually counts as source, which only makes the coverage figure more modest.
 */
export function isTypeOnly(text: string): boolean {
  if (/^[(;![]/m.test(text)) return false;
  return tokenOffsets(text).every((offset) => {
    const head = text.slice(offset, offset + 40);
    return offset === 0 || text[offset - 1] === '\n' ? TYPE_STATEMENT.test(head) : !RUNTIME_WORD.test(head);
  });
}
