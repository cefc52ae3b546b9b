import { expect, test } from 'vitest';
import { visible } from './format.ts';

test.for(['200C', '200D', 'FEFF', '00AD', 'FE0F', 'E0100', '3164', '202E', '2028', '001B'])(
  'U+%s inside a name is spelled out',
  (code) => expect(visible(`a${String.fromCodePoint(Number.parseInt(code, 16))}b`)).toBe(`a⟨U+${code}⟩b`),
);

test('emoji stay whole', () => {
  const text = '\u26a0\ufe0f \u{1f469}\u{1f3fd}\u200d\u{1f4bb}\r\n';
  expect(visible(text)).toBe(text);
});
