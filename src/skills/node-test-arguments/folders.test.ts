import { expect, test } from 'vitest';
import { withGlobs } from './folders.ts';

const isFolder = (path: string): boolean => !path.endsWith('.js');

test('every script in a folder named test runs, and elsewhere only those named like tests', () => {
  expect(withGlobs('c8 node --test --test-reporter spec ./test/ a.js && lint src', isFolder)).toBe(
    'c8 node --test --test-reporter spec "test/**/*.{js,cjs,mjs}" a.js && lint src',
  );
  expect(withGlobs('node -r setup --test dist', isFolder)).toBe(
    'node -r setup --test "dist/**/{test,test-*,*[._-]test}.{js,cjs,mjs}" "dist/**/test/**/*.{js,cjs,mjs}"',
  );
});

test.each([
  'node --test',
  'node --test test/*.js',
  'node build.js --test src',
  'node --test $FILES',
  'tool --test src',
])('%s stays as it is', (command) => expect(withGlobs(command, isFolder)).toBe(command));
