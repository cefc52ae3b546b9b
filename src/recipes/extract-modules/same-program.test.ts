import { expect, test } from 'vitest';
import { compare } from '../../parity.ts';
import { emit } from '../../toolkit.ts';
import { hintsIn } from './parity-run.ts';
import { differenceOf } from './same-program.ts';

const OLD = `
const SIZES = { small: 1, large: 10 };
export class Cart {
  constructor(limit = 3) { this.limit = limit; this.items = []; }
  add(item) {
    if (this.items.length >= this.limit) throw new RangeError('The cart is full');
    this.items.push(item);
    return this;
  }
}
export function price(item, count) {
  if (item == null) return undefined;
  const each = item.price || SIZES[item.size];
  return count > 10 ? each * count * 0.9 : each * count;
}
export const sorted = (list) => [...list].sort();
export const label = (name) => \`Item: \${name.trim()}\`;
export async function load(fetchOne, id) {
  try { return await fetchOne(id); } catch (error) { return null; }
}
export const parse = (text) => parseInt(text, 10);
`;

const CONVERTED = `
interface Item { price?: number; size: keyof typeof SIZES }
const SIZES = { small: 1, large: 10 } as const;
export class Cart {
  declare limit: number;
  declare items: Item[];
  constructor(limit = 3) { this.limit = limit; this.items = []; }
  add(item: Item): this {
    if (this.items.length >= this.limit) throw new RangeError("The cart is full");
    this.items.push(item);
    return this;
  }
}
/** A comment is no change. */
export function price(item: Item | null, count: number): number | undefined {
  if (item == null) return undefined;
  const each = item.price || SIZES[item.size]!;
  return count > 10 ? (each * count * 0.9) : each * count;
}
export const sorted = <T>(list: readonly T[]): T[] => [...list].sort();
export const label = (name: string): string => \`Item: \${name.trim()}\`;
export async function load(fetchOne: (id: string) => Promise<Item>, id: string): Promise<Item | null> {
  try { return await fetchOne(id); } catch (error: unknown) { return null; }
}
export const parse = (text: string): number => parseInt(text, 10);
`;

/** What a model that tidies as it converts might do. */
const PLANTED = [
  ['item == null', 'item === null'],
  ['item.price ||', 'item.price ??'],
  ['count > 10', 'count >= 10'],
  ['>= this.limit', '> this.limit'],
  ['0.9', '0.8'],
  ['return undefined', 'return null as never'],
  ['RangeError', 'Error'],
  ['The cart is full', 'Cart is full'],
  ['[...list].sort()', '(list as T[]).sort()'],
  ['.sort()', '.sort((a, b) => Number(a) - Number(b))'],
  ['name.trim()', 'name?.trim()'],
  ['return await fetchOne(id)', 'return fetchOne(id as string).then((item) => item)'],
  ['{ return null; }', '{ throw error; }'],
  ['export async function load', 'export async function fetchItem'],
  ['parseInt(text, 10)', 'Number(text)'],
  ['limit = 3', 'limit = 4'],
  ['declare items: Item[];', 'declare items: Item[];\n  total?: number;'],
  ['    return this;\n', ''],
  ['this.items.push(item)', 'this.items.push({ ...item })'],
  ['export function price(item: Item | null, count: number)', 'export function price(item: Item | null, count = 1)'],
];

const old = { path: 'cart.js', text: OLD };

async function parityOf(text) {
  const load = (path, source) => {
    const code = emit(path, source, { lang: path.endsWith('ts') ? 'ts' : 'js', sourceType: 'module' });
    const names = [...code.matchAll(/^export (?:async )?\w+ (\w+)/gm)].map(([, name]) => name);
    return new Function(`'use strict'; ${code.replace(/^export /gm, '')}; return { ${names} };`)();
  };
  return (await compare(load('cart.js', OLD), load('cart.ts', text), { runs: 200, hints: hintsIn(old) })).differences;
}

test('a faithful conversion is the same program, and behaves alike', async () => {
  expect([differenceOf(old, { path: 'cart.ts', text: CONVERTED }), await parityOf(CONVERTED)]).toEqual([undefined, []]);
});

test.for(PLANTED)('the change from %j to %j is stopped by the syntax tree', ([from, to]) => {
  const text = CONVERTED.replace(from, to);
  expect(differenceOf(old, { text, path: 'cart.ts' })).toMatch(/^It lacks|^With its types erased/);
});

test('parity alone finds all of them but one, which needs a price that is 0 or empty', async () => {
  const missed = [];
  for (const [from, to] of PLANTED) if ((await parityOf(CONVERTED.replace(from, to))).length === 0) missed.push(to);
  expect(missed).toEqual(['item.price ??']);
});

test.for([
  ['a comment among JSX children', 'export const a = <p>Hi</p>', 'export const a = <p>\n// @ts-ignore\nHi</p>'],
  [
    'a comment that splits JSX text',
    'export const a = <p>a\nb</p>',
    'export const a = <p>a\n{/* @ts-ignore */}\nb</p>',
  ],
  ['an import that the compiler would drop', "import a from 'a'; export {}", "import a from 'a'; export {}"],
  ['an enum', "export const a = 'x'", "enum E { X = 'x' } export const a = E.X"],
  ['a hint to the bundler', 'export const a = make()', 'export const a = /* @__PURE__ */ make()'],
  ['the raw text of a template', 'export const a = tag`\\x41`', 'export const a = tag`A`'],
  ['the flags of a pattern', 'export const a = /a/', 'export const a = /a/g'],
  ['a directive', "'use client'; export const a = 1", 'export const a = 1'],
])('%s is a difference', ([, before, after]) => {
  expect(differenceOf({ path: 'a.jsx', text: before }, { path: 'a.tsx', text: after })).toEqual(expect.any(String));
});
