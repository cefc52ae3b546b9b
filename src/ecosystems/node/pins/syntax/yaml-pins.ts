import { image } from '../dialects/image.ts';
import { isNodeVariable, namedLiteral } from '../dialects/named.ts';
import type { Pin, Role, Span } from '../pin.ts';
import { pinsAt, pinsOfValues } from '../place.ts';
import { slice } from '../splice.ts';
import type { Variables } from '../variables.ts';
import { allPairs, descendants, get, textAt, type YamlNode } from './yaml.ts';
import { valuesOf } from './yaml-matrix.ts';

export interface Assignment {
  name: string;
  value: Span;
}

/** Every `image: x` and `image: { name: x }` under a node. */
export function imagePins(node: YamlNode | undefined, role: Role, variables?: Variables): Pin[] {
  return allPairs(node)
    .filter(({ key }) => key === 'image' || key === 'container')
    .flatMap(({ value }) => pinsAt(value.scalar ?? get(value, 'name')?.scalar, image, role, variables));
}

/** The variables set directly in a node: as a map, as `NAME=value` items, or as `name` and `value` items. */
export function assignments(node: YamlNode | undefined): Assignment[] {
  const fromPairs = (node?.pairs ?? []).flatMap(({ key, value }) => {
    const span = value.scalar ?? (get(value, 'value') ?? get(value, 'default'))?.scalar;
    return span ? [{ name: key, value: span }] : [];
  });
  const fromItems = (node?.items ?? []).flatMap((item) => {
    const name = item.scalar && /^(\w+)=/.exec(item.scalar.text)?.[1];
    if (item.scalar && name) return [{ name, value: slice(item.scalar, name.length + 1) }];
    const value = (get(item, 'value') ?? get(item, 'default'))?.scalar;
    return value ? [{ name: textAt(item, 'name') || textAt(item, 'key'), value }] : [];
  });
  return [...fromPairs, ...fromItems];
}

/** Every variable under a node that is named like `NODE_VERSION`. */
export function namedPins(text: string, node: YamlNode | undefined, role: Role): Pin[] {
  const single = descendants(node)
    .flatMap((inner) => (inner.alias ? [] : assignments(inner)))
    .filter(({ name }) => isNodeVariable(name))
    .flatMap(({ value }) => pinsAt(value, namedLiteral, role));
  const listed = allPairs(node)
    .filter(({ key, value }) => value.items && isNodeVariable(key))
    .flatMap(({ value }) => pinsOfValues(valuesOf(text, value), namedLiteral, role));
  return [...single, ...listed];
}
