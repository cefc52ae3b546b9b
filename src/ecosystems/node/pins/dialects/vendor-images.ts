import { floating, replace, stay } from '../moves.ts';
import type { Reading } from '../pin.ts';
import { DISTRIBUTION, distributionFor } from './distribution.ts';
import { imageTag, rebased } from './image-tag.ts';
import { lowestMajor } from './range.ts';
import { hosted, isLtsLine } from './runtime.ts';

/** Node images whose names and tags follow rules of their own. `image` has no digest. */
export function vendorImage(image: string): Reading | undefined {
  return lambda(image) ?? distroless(image) ?? devcontainer(image) ?? legacyCircleci(image);
}

function lambda(image: string): Reading | undefined {
  const [, name, tag = '', major] = /^((?:.*\/)?(?:aws-)?lambda[/-]nodejs:)((\d+)[.\d]*)/.exec(image) ?? [];
  if (name === undefined) return undefined;
  // What follows the major is a build date, which has no counterpart.
  const reading = hosted(image, Number(major), isLtsLine, (target) => replace(name.length, tag, `${target.major}`));
  return { ...reading, at: name.length };
}

function distroless(image: string): Reading | undefined {
  const [, name, major = '', debian = '', tag = ''] =
    /^((?:.*\/)?distroless\/nodejs)(\d*)(-debian\d+)?(?::(.*))?$/.exec(image) ?? [];
  if (name === undefined) return undefined;
  const [, majorInTag, variant] = /^(\d+)(?:-(.+))?$/.exec(tag) ?? [];
  if (!major && !majorInTag) return undefined;
  const reading = hosted(image, Number(major || majorInTag), isLtsLine, (target) => {
    const current = target.major > 24 ? 13 : 12;
    const note = rebased(debian.slice(1) || 'distroless/nodejs:<major>', `debian${current}`);
    if (!major) {
      const next = `${target.major}-debian${current}${variant ? `:${variant}` : ''}`;
      return replace(name.length, image.slice(name.length), next, note);
    }
    const { splices } = replace(name.length, major, String(target.major));
    if (!debian || Number(debian.slice('-debian'.length)) >= current) return { splices };
    return { splices: [...splices, ...replace(name.length + major.length, debian, `-debian${current}`).splices], note };
  });
  return { ...reading, at: name.length };
}

function devcontainer(image: string): Reading | undefined {
  const [, name, release = '', major = ''] =
    /^((?:.*\/)?devcontainers\/(?:javascript|typescript)-node:)(\d(?:\.\d+){0,2}-|dev-)?(\d{2})(?:-|$)/.exec(image) ??
    [];
  if (name === undefined) return /devcontainers\/\w+script-node(:[^$]*)?$/.test(image) ? floating(image) : undefined;
  const at = name.length + release.length;
  const reading = hosted(image, Number(major), isLtsLine, (target) => {
    const old = DISTRIBUTION.exec(image);
    const next = old ? distributionFor(old[0], target, false) : '';
    return {
      splices: [
        // An old release of the image, and its old home, were never built with the new Node.
        ...(name.includes('/vscode/') ? replace(name.indexOf('/vscode/'), '/vscode', '').splices : []),
        ...(release === 'dev-' ? [] : replace(name.length, release, '').splices),
        ...replace(at, major, String(target.major)).splices,
        ...(old ? replace(old.index, old[0], next).splices : []),
      ],
      note: old && next !== old[0] ? rebased(old[0], next) : undefined,
    };
  });
  return { ...reading, at };
}

/** `circleci/node` ended with Node 17. Its successor has no major-only tags and no choice of distribution. */
function legacyCircleci(image: string): Reading | undefined {
  const [, host = '', tag] = /^(.*\/)?circleci\/node:([^$]+)$/.exec(image) ?? [];
  const range = tag === undefined ? undefined : imageTag(tag)?.range;
  if (tag === undefined || range === undefined) return undefined;
  return {
    range,
    at: image.length - tag.length,
    move(target) {
      if (lowestMajor(range) >= target.major) return stay();
      const number = range.split('.').length === 3 ? target.version : `${target.major}.${target.minor}`;
      const renamed = replace(host.length, 'circleci', 'cimg').splices;
      const next = number + (tag.includes('browsers') ? '-browsers' : '');
      const retagged = replace(image.length - tag.length, tag, next).splices;
      return { splices: [...renamed, ...retagged], note: rebased('circleci/node', 'cimg/node') };
    },
  };
}
