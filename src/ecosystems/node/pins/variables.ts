import { MAX_EXPANSIONS, Unreadable } from './limits.ts';
import type { Span } from './pin.ts';
import { groupSpan, slice } from './splice.ts';

/** A string put together from pieces of the file, so that a change to it can be traced to its source. */
export type Value = Span[];

/** How one format refers to variables. */
export interface Variables {
  /** Matches one reference. Needs the `d` and `g` flags. */
  pattern: RegExp;
  /** Every value the reference can take: none if it is another file's pin, `undefined` if unknown. */
  resolve(reference: RegExpExecArray, within: Span): Span[] | undefined;
}

/** Every value a template can take. An unknown reference is left as `${name}`. */
export function expand(template: Span, variables: Variables): Value[] {
  let budget = MAX_EXPANSIONS;

  function valuesOf(span: Span, trail: number[]): Value[] {
    let values: Value[] = [[]];
    let position = 0;
    for (const reference of span.text.matchAll(variables.pattern)) {
      const before = slice(span, position, reference.index);
      const bindings = variables.resolve(reference, span);
      const followed = bindings?.every((binding) => !trail.includes(binding.start)) ? bindings : undefined;
      budget -= 1;
      if (budget < 0 || trail.length > 20) throw tooManyValues(template);
      const options = followed?.flatMap((binding) => valuesOf(binding, [...trail, binding.start])) ?? [
        [placeholder(reference, span)],
      ];
      budget -= values.length * options.length;
      if (budget < 0) throw tooManyValues(template);
      values = values.flatMap((value) => options.map((option) => [...value, before, ...option]));
      position = reference.index + reference[0].length;
    }
    return values.map((value) => [...value, slice(span, position)].filter((piece) => piece.text !== ''));
  }

  return valuesOf(template, [template.start]);
}

function placeholder(reference: RegExpExecArray, within: Span): Span {
  const name = reference[0].replace(/^\W+|\W+$/g, '').replace(/[^\w.-]+/g, '_');
  return { start: within.start + reference.index, text: `\${${name}}`, sealed: true };
}

function tooManyValues(template: Span): Unreadable {
  return new Unreadable(`has variables that expand more than ${MAX_EXPANSIONS} times`, template.start);
}

/** `$NAME`, `${NAME}` and `${NAME:-default}`. */
export function shellVariables(lookUp: (name: string, at: number) => Span[] | undefined): Variables {
  return {
    pattern: /\$\{(\w+)(?::?-([^{}]*)|[^{}\w][^{}]*)?\}|\$(\w+)/dg,
    resolve(reference, within) {
      const name = reference[1] ?? reference[3] ?? '';
      // Other operators cut or replace the value, so a splice would not land where it is meant to.
      if (reference[2] === undefined && /^\$\{\w+(?!:?\?)[^\w}]/.test(reference[0])) return undefined;
      const declared = lookUp(name, within.start);
      if (reference[2] === undefined) return declared;
      const { start, text } = groupSpan(reference, 2);
      return [...(declared ?? []).filter((value) => value.text !== ''), slice(within, start, start + text.length)];
    },
  };
}
