import { expect, test } from 'vitest';
import { type Files, sourceOf } from './fixture.ts';
import { findOldNode } from './old-node.ts';

const rangeOf = async (files: Files) => (await findOldNode(sourceOf(files)))?.range;

test('what developers run comes first, then the image, then CI, then engines', async () => {
  const pins: [path: string, text: string, range: string][] = [
    ['.nvmrc', 'v12.1.0', '12.1.0'],
    ['Dockerfile', 'FROM node:fermium-slim', '14'],
    ['.travis.yml', 'node_js: [16.10, 17, 8, stable]', '16.10'],
    ['package.json', '{"engines":{"node":">=0.10"}}', '>=0.10'],
  ];
  for (const [index, [, , range]] of pins.entries()) {
    expect(await rangeOf(Object.fromEntries(pins.slice(index).map(([path, text]) => [path, text])))).toBe(range);
  }
});

test('the root comes before a nested project, unless all it has is an open range', async () => {
  expect(await rangeOf({ 'docs/.nvmrc': '20', Dockerfile: 'FROM node:16' })).toBe('16');
  expect(await rangeOf({ 'docker/Dockerfile': 'FROM node:16', 'package.json': '{"engines":{"node":">=8"}}' })).toBe(
    '16',
  );
});

test('pins that disagree are named', async () => {
  const files = { '.nvmrc': '18.1.0', '.tool-versions': 'nodejs 18', Dockerfile: 'FROM node:16' };
  expect(await findOldNode(sourceOf(files))).toEqual({
    range: '18.1.0',
    why: '.nvmrc says 18.1.0, and as what developers run it counts before: Dockerfile says 16',
  });
});

test('floating and broken pins say nothing', async () => {
  expect(await rangeOf({ '.nvmrc': 'lts/*', 'package.json': '{"engines":{"node"' })).toBeUndefined();
});
