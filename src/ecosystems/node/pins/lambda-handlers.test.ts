import { expect, test } from 'vitest';
import { upgrade } from './fixture.ts';

const handler = { 'handler.js': '\nexports.run = (event, context, callback) => callback(null);' };
const service = { 'serverless.yml': 'provider: { runtime: nodejs18.x }' };

test('a callback handler goes to a person when its runtime moves to one without callbacks', async () => {
  expect((await upgrade({ ...handler, ...service })).notes).toEqual(['2: lambda-callback, needs a person']);
  expect((await upgrade({ ...handler, ...service }, '22.1.0')).notes).toEqual([]);
  expect((await upgrade({ ...handler, '.nvmrc': '18' })).notes).toEqual([]);
  expect((await upgrade({ 'handler.js': 'exports.run = async (event, context) => {};', ...service })).notes).toEqual(
    [],
  );
});
