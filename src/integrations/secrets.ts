import { stripVTControlCharacters } from 'node:util';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|(^|_)(AUTH|PAT|PASS|DSN|HEADERS)(_|$)/i;
const URL_PASSWORD = /(?<=\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)/g;
/** Shorter values would mask ordinary words and numbers. */
const MIN_LENGTH = 8;
const MIN_UNMISTAKABLE_LENGTH = 12;

/** Credentials that can be told by their shape, as when a repository holds one. */
const SHAPES = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]{0,20000}?(-----END [A-Z ]{0,30}PRIVATE KEY-----|$)/g,
  /\b(sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|npm_(?!config|package|lifecycle)|xox[abprs]-|AIza|hf_)[\w-]{20,}/g,
  /\bdrover_[\w-]{43}(?![\w-])/g,
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\beyJ[\w-]{10,2000}\.[\w-]{10,8000}\.[\w-]{10,}/g,
  /(?<=\b(Bearer|Basic) |_authToken=)[\w.~+/=-]{16,}/g,
  URL_PASSWORD,
];

export const MASK = /\[masked( \w+)?\]/;

export interface Secrets {
  /** For what is stored, shown or traced. */
  mask(text: string): string;
  /** Only long values of Drover's own variables. For what a model reads, where a password like `postgres` is code. */
  maskKnown(text: string): string;
  /** The name of a variable whose value `after` holds and `before` does not. */
  addedBy(before: string, after: string): string | undefined;
}

/** `named` are variables to treat as secret whatever they are called: those that hold a key, or are granted. */
export function secretsIn(env: NodeJS.ProcessEnv, named: readonly string[]): Secrets {
  const known = Object.entries(env)
    .flatMap(([name, whole = '']) => {
      const value = whole.trim();
      const secret = SECRET_NAME.test(name) || (named.includes(name) && value.length >= MIN_UNMISTAKABLE_LENGTH);
      return [...(secret ? [value] : []), ...(value.match(URL_PASSWORD) ?? [])].map((text) => ({ name, text }));
    })
    .filter(({ text }) => text.length >= MIN_LENGTH)
    .flatMap(({ name, text }) => spellingsOf(text).map((value) => ({ name, value, length: text.length })))
    .sort((a, b) => b.value.length - a.value.length);
  const unmistakable = known.filter(({ length }) => length >= MIN_UNMISTAKABLE_LENGTH);
  const without = (values: typeof known, text: string): string =>
    values.reduce((rest, { name, value }) => rest.replaceAll(value, () => `[masked ${name}]`), text);
  return {
    maskKnown: (text) => without(unmistakable, text),
    mask: (text) => SHAPES.reduce((rest, shape) => rest.replace(shape, '[masked]'), without(known, text)),
    addedBy: (before, after) =>
      unmistakable.find(({ value }) => after.includes(value) && !before.includes(value))?.name,
  };
}

/** An escape code in or before a secret would hide it from the mask, so a log that holds one loses its colours. */
export function maskLog({ mask }: Pick<Secrets, 'mask'>, log: string): string {
  const plain = stripVTControlCharacters(log);
  const masked = mask(plain);
  return masked === plain ? mask(log) : masked;
}

function spellingsOf(value: string): string[] {
  const base64 = Buffer.from(value).toString('base64').replace(/=+$/, '');
  return [...new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), base64])];
}
