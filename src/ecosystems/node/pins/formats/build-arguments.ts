import { image } from '../dialects/image.ts';
import { isNodeVariable, namedValue, versionOrImage } from '../dialects/named.ts';
import type { Pin, Role } from '../pin.ts';
import { pinsAt } from '../place.ts';
import type { Assignment } from '../syntax/yaml-pins.ts';
import type { Variables } from '../variables.ts';
import { nodeArguments } from './dockerfile.ts';

/** A build argument overrides the Dockerfile's default, so it must move with it, whatever it is called. */
export function buildArgumentPins(
  given: Assignment[],
  dockerfile: string | undefined,
  role: Role,
  variables?: Variables,
): Pin[] {
  const choosesNode = given.length > 0 ? nodeArguments(dockerfile ?? '') : new Set();
  return given.flatMap(({ name, value }) => {
    if (choosesNode.has(name)) return pinsAt(value, versionOrImage, role, variables);
    if (isNodeVariable(name)) return pinsAt(value, namedValue, role, variables);
    return value.text.includes('node:') ? pinsAt(value, image, role, variables) : [];
  });
}
