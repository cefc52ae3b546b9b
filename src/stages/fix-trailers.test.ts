import { expect, test } from 'vitest';
import { readTrailers, trailersOf } from './fix-trailers.ts';

test('a commit gives back all that its fix weighs', () => {
  const findings = [
    { code: 'browser', file: 'a.js', line: 2, message: 'Two\nlines.', needsPerson: true },
    { code: 'churn', message: 'Moved.', risk: 3 },
    { code: 'note', message: 'Nothing much.' },
  ];
  const message = `Upgrade\n\n${trailersOf({ skill: 'old', kind: 'source', summary: 'Mend (it): all', findings })}`;
  expect(readTrailers(message)).toMatchObject({
    repairs: [{ skill: 'old', kind: 'source', summary: 'Mend (it): all', kept: true }],
    findings: [
      { code: 'source-fix', risk: 2 },
      { code: 'browser', message: 'a.js:2: Two lines.', needsPerson: true },
      { code: 'churn', risk: 3, needsPerson: false },
    ],
  });
});

test('a kind of fix that this Drover does not know needs a person', () => {
  expect(readTrailers('Drover-Fix: new (magic): Wave').findings).toMatchObject([{ needsPerson: true }]);
});
