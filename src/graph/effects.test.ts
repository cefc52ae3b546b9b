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
  "function start() { process.on('exit', stop); return true; } export const started = start();",
  'class Clock { constructor() { this.timer = setInterval(tick); } } export const clock = new Clock();',
  'const api = { open() { window.opened = true; } }; export const opened = api.open();',
  'export const ids = list.map((each) => { each.id = 1; });',
])('%s does something as it loads', (text) => expect(effectsIn('a.js', text)).toHaveLength(1));

test.for([
  "'use strict'; export function start() { window.app = 1; }",
  'export const Connected = connect(select)(View);',
  "const View = () => null; View.displayName = 'View';",
  "const table = {}; ['a'].forEach((each) => { table[each] = 1; }); Object.freeze(table);",
  'const seen = new Set(); seen.add(1); let count; count = 2;',
  "const lib = require('./lib'); module.exports = lib; exports.a = 1;",
  'class A { field = start(); method() { start(); } }',
  'export const Memo = memo(() => { window.rendered = true; });',
  'const make = (size) => { const list = []; for (let at = 0; at < size; at++) list.push(at); return list; }; export const all = make(3);',
  'export const byId = list.reduce((found, each) => { found[each.id] = each; return found; }, {});',
  'class Point extends Base { constructor() { super(); this.x = 1; } move() { start(); } } export const origin = new Point();',
])('%s does not', (text) => expect(effectsIn('a.js', text)).toEqual([]));
