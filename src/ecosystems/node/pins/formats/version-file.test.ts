import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test.each([
  '«16→24»\n',
  'v«16.3.1→24.16.0»',
  '\uFEFF  «16.3→24.16» # why\r\n',
  '# pinned\n\n«16→24».x\nmirror=x\n',
  'lts/«Gallium→Krypton»\n',
  '«^16→^24»',
  '24.1.0\n',
  '26\n',
  '',
])('keeps the precision and every other byte of %j', (text) => expectUpgrade('app/.nvmrc', text));

test('a target with no codename gets its major', () => expectUpgrade('.nvmrc', '«lts/iron→25»\n', [], '25.1.0'));

test.each(['lts/*', 'node', '>=16'])('%s floats, so it is reported and holds nothing back', (text) =>
  expectUpgrade('.node-version', text, ['1: pin-floating']),
);

test.each(['lts/nonsense', 'lts/-1', 'iojs', '18.0.0-rc.1', '018', '18 20'])('%s goes to a person', (text) =>
  expectUpgrade('.nvmrc', text, ['1: pin-invalid, needs a person']),
);

test('two versions are not guessed between', () =>
  expectUpgrade('.nvmrc', '16\n18\n', ['2: pin-unreadable, needs a person']));
