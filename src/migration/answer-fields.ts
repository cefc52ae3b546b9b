import { type Flaw, isContainer, type Path } from './answer-form.ts';

export const LISTED_FLAWS = 40;

export function namesOf(flaws: readonly Flaw[]): string[] {
  return [...new Set(flaws.map(({ path }) => path.join('.').slice(0, 100) || 'the whole answer'))].slice(
    0,
    LISTED_FLAWS,
  );
}

export function fieldOf(value: unknown, path: Path): unknown {
  return path.reduce((at, key) => (isContainer(at) && Object.hasOwn(at, key) ? at[key] : undefined), value);
}

/** A field that the fixer did not give stays as it was. */
export function withField(value: unknown, path: Path, field: unknown): unknown {
  if (field === undefined) return value;
  const [parent, key] = [fieldOf(value, path.slice(0, -1)), path.at(-1)];
  if (key === undefined) return field;
  if (isContainer(parent) && key !== '__proto__') parent[key] = field;
  return value;
}

/** What is known to be wrong must not reach a later step. With `keepPlaces`, an item of a list gives way to `null`. */
export function without(whole: unknown, flaws: readonly Flaw[], { keepPlaces = false } = {}): unknown {
  const wrong = new Set(flaws.map(({ path }) => path.join('\0')));
  function soundPart(value: unknown, at: Path): unknown {
    if (wrong.has(at.join('\0'))) return undefined;
    if (!isContainer(value)) return value;
    const entries = Object.entries(value).map(([key, inner]) => [key, soundPart(inner, [...at, key])] as const);
    const sound = entries.filter(([, inner]) => inner !== undefined);
    return Array.isArray(value)
      ? (keepPlaces ? entries : sound).map(([, inner]) => inner ?? null)
      : Object.fromEntries(sound);
  }
  return soundPart(whole, []);
}
