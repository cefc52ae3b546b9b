import { expect, test } from 'vitest';
import { keyError, signatureOf } from './signature.ts';
import { symptomsIn } from './symptoms.ts';

test('failures that differ only in paths and numbers have one signature', () => {
  expect(signatureOf("Error: Cannot find module '/code/a/lib/x.js' after 120 ms")).toBe(
    signatureOf("Error: Cannot find module './y.js' after 7 ms"),
  );
  expect(signatureOf('TypeError: a is not a function')).not.toBe(signatureOf('TypeError: b is not a function'));
});

test('a thrown error says more than an assertion or the title of a test that passes', () => {
  const lines = ['✔ throws TypeError: bad input', 'AssertionError: 1 == 2', '  RangeError: too deep', 'not ok 3'];
  expect(keyError(lines)?.text).toBe('RangeError: too deep');
  expect(keyError(['The process failed.', '  4:32  error  Use const'])?.text).toBe('error  Use const');
});

test('what the baseline printed too is no symptom', () => {
  const { newOutput } = symptomsIn(
    'Error: refused after 12 ms\n\x1b[31mError: new\x1b[0m',
    'Error: refused after 9 ms',
  );
  expect(newOutput).toBe('Error: new');
});
