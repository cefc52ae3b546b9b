import { expect, test } from 'vitest';
import { effectsIn } from './effects.ts';

test.for([
  'start();',
  'window.app = {};',
  "import { table } from './table'; table.push(1);",
  "import { Base } from './base'; Base.prototype.x = 1;",
  "const registry = require('./registry'); registry.x = 1;",
  'const timer = setInterval(tick, 10);',
  'export const stop = store.subscribe(render);',
  'ready && start();',
  '(() => { start(); })();',
  "['a'].forEach((each) => register(each));",
  'if (debug) { console.log(1); }',
  'class A { static { start(); } }',
  'Object.assign(window, { a: 1 });',
  'const data = await load();',
  'leaked = 1;',
])('%s does something as it loads', (text) => expect(effectsIn('a.js', text)).toHaveLength(1));

test.for([
  "'use strict'; export function start() { window.app = 1; }",
  'export const Connected = connect(select)(View);',
  "const View = () => null; View.displayName = 'View';",
  "const table = {}; ['a'].forEach((each) => { table[each] = 1; }); Object.freeze(table);",
  'const seen = new Set(); seen.add(1); let count; count = 2;',
  "const lib = require('./lib'); module.exports = lib; exports.a = 1;",
  'class A { field = start(); method() { start(); } }',
])('%s does not', (text) => expect(effectsIn('a.js', text)).toEqual([]));
