import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runRule } from '../../ecosystems/node/source/fixture.ts';
import rule from './rule.ts';

function onNode(major: number, code: string, type = 'commonjs'): unknown {
  const node = join(process.env[`DROVER_TEST_NODE_${major}`] ?? '', 'node');
  return JSON.parse(execFileSync(node, ['--no-warnings', `--input-type=${type}`], { input: code, encoding: 'utf8' }));
}

const ALGORITHMS = [
  'aes256',
  'AES-128-CBC',
  'aes-192-ecb',
  'aes-256-ctr',
  'aes-256-gcm',
  'des-ede3-cbc',
  'chacha20-poly1305',
];
const BODY = `
const cases = ${JSON.stringify(ALGORITHMS)}.flatMap((name) => ['pässword😀', '', Buffer.from([0, 255])].map((key) => [name, key]));
const optionsFor = (name) => (/gcm|poly/.test(name) ? { authTagLength: 12 } : undefined);
const encrypt = ([name, key]) => {
  const cipher = CIPHER(name, key, optionsFor(name));
  return [cipher.update('old data', 'utf8', 'hex') + cipher.final('hex'), optionsFor(name) && cipher.getAuthTag().toString('hex')];
};
const decrypt = ([data, tag], at) => {
  const decipher = DECIPHER(...cases[at], optionsFor(cases[at][0]));
  if (tag) decipher.setAuthTag(Buffer.from(tag, 'hex'));
  return decipher.update(data, 'hex', 'utf8') + decipher.final('utf8');
};
`;

test.each([
  ['commonjs', "const crypto = require('crypto');", 'crypto.create'],
  ['commonjs', "const { createCipher, createDecipher } = require('node:crypto');", 'create'],
  ['module', "const { default: c } = await import('crypto');\nexport {};", 'c.create'],
])('Node 24 reads and writes what Node 20 wrote: %s, %s', async (type, head, prefix) => {
  const before = head + BODY.replace('DECIPHER', `${prefix}Decipher`).replace('CIPHER', `${prefix}Cipher`);
  const stored = onNode(20, `${before}console.log(JSON.stringify(cases.map(encrypt)));`, type);
  const after = (await runRule(rule, { 'a.js': before })).files['a.js'];
  const report = `console.log(JSON.stringify([cases.map(encrypt), ${JSON.stringify(stored)}.map(decrypt)]));`;
  expect(onNode(24, after + report, type)).toEqual([stored, Array(ALGORITHMS.length * 3).fill('old data')]);
});

test('a re-export is found, and mended', async () => {
  const code = "var crypto = require('crypto')\n\nexports.createCipher = exports.Cipher = crypto.createCipher\n";
  const { findings, files } = await runRule(rule, { 'index.js': code });
  expect(findings).toMatchObject([{ file: 'index.js', line: 3, needsPerson: true }]);
  expect(files['index.js']).toContain('exports.Cipher = createLegacyCipher\n');
  expect(files['index.js']).not.toMatch(/;|const /);
});

test('a type, and a function of the same name, are not', async () => {
  const files = {
    'a.ts': "import * as crypto from 'crypto'; import { Cipher } from 'crypto'; let a: Cipher, b: crypto.Decipher;",
    'b.js': 'function createCipher() {} exports.createCipher = createCipher;',
  };
  expect((await runRule(rule, files)).findings).toEqual([]);
});
