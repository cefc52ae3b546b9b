import type { Reading } from '../pin.ts';
import { image } from './image.ts';
import { imageTag } from './image-tag.ts';
import { lowestMajor } from './range.ts';
import { version } from './version.ts';

const NODE_VARIABLE =
  /^_?(?:(?:default|ci|build|docker|base|asdf|mise|website)[-_]?)?node(?:[-_.]?js)?[-_.]?(?:(?:default|major|image|docker|lts)[-_]?)?(?:version|ver|major|tag|image)$/i;

/** `NODE_VERSION` and its spellings, but not `MIN_NODE_VERSION` or `KIND_NODE_VERSION`. */
export function isNodeVariable(name: string): boolean {
  return NODE_VARIABLE.test(name);
}

/** A value that is meant to select Node, and may be a version, a tag or a whole image. */
export function versionOrImage(text: string): Reading | undefined {
  const reading = version(text);
  if (reading?.range) return reading;
  return (/[:/]/.test(text) ? image(text) : /^\w[\w.]*-[a-z$]/.test(text) ? imageTag(text) : undefined) ?? reading;
}

/** The value of a variable that only its name marks as a pin. Clusters and ledgers have "nodes" at 1.x too. */
export function namedValue(text: string): Reading | undefined {
  const reading = versionOrImage(text);
  if (!reading?.range) return text.includes('${') ? reading : undefined;
  return lowestMajor(reading.range) >= 4 || /^0\.1[02]\b/.test(reading.range) ? reading : undefined;
}

/** As `namedValue`, for places where a reference to an unknown variable only passes a value along. */
export function namedLiteral(text: string): Reading | undefined {
  return text.includes('$') ? undefined : namedValue(text);
}
