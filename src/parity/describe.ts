import { types } from 'node:util';

const MAX_VALUES = 20_000;
const MAX_DEPTH = 100;
/** The engine quotes source text in these, which differs with a compiler's layout and names. */
const QUOTES_SOURCE = / is not (a function|a constructor|iterable|async iterable)|^Cannot destructure/;

/**
 * Writes values so that any difference that a program could see shows: `undefined` from a missing key, a hole, `-0`,
 * the order of keys, a class, and which values are the very same object. It runs no getter.
 */
export class Describer {
  readonly #seen = new Map<unknown, number>();
  #left = MAX_VALUES;

  describe(value: unknown, depth = 0): string {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'bigint') return `${value}n`;
    if (Object(value) !== value) return Object.is(value, -0) ? '-0' : String(value);
    const known = this.#seen.get(value);
    if (known !== undefined) return `<the same as object ${known}>`;
    this.#seen.set(value, this.#seen.size + 1);
    if (depth > MAX_DEPTH || types.isProxy(value)) return '…';
    const inner = (each: unknown): string => this.describe(each, depth + 1);
    const parts = contentOf(value as object, inner);
    for (const key of keysOf(value as object)) {
      if (this.#left-- <= 0) break;
      const { value: own, get, set } = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
      parts.push(`${String(key)}: ${get || set ? '<accessor>' : inner(own)}`);
    }
    return `${Object.isFrozen(value) && parts.length > 0 ? 'frozen ' : ''}${classOf(value as object)} {${parts.join(', ')}}`;
  }
}

function classOf(value: object): string {
  const prototype = Object.getPrototypeOf(value);
  if (typeof value === 'function') return 'Function';
  return prototype ? String(Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value?.name) : 'null-prototype';
}

function keysOf(value: object): (string | symbol)[] {
  return Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
}

function contentOf(value: object, inner: (value: unknown) => string): string[] {
  if (Array.isArray(value)) return [`length ${value.length}`];
  if (typeof value === 'function') return [`takes ${value.length}`];
  if (types.isDate(value)) return [String(Date.prototype.getTime.call(value))];
  if (types.isRegExp(value)) return [String(value), `at ${value.lastIndex}`];
  if (types.isMap(value)) return [...value].map(([key, each]) => `${inner(key)} => ${inner(each)}`);
  if (types.isSet(value)) return [...value].map(inner);
  if (types.isAnyArrayBuffer(value)) return [Buffer.from(value).toString('hex')];
  if (types.isBoxedPrimitive(value)) return [inner(value.valueOf())];
  if (value instanceof URL || value instanceof URLSearchParams) return [String(value)];
  if (!types.isNativeError(value)) return [];
  const { name, message, cause } = value as Error;
  return [
    name,
    inner(QUOTES_SOURCE.exec(message)?.[0] ?? message),
    ...('cause' in value ? [`cause ${inner(cause)}`] : []),
  ];
}
