import { askPerson, floating, manual, quote, unfollowed } from '../moves.ts';
import type { Note, Reading } from '../pin.ts';
import { shift } from '../splice.ts';
import { imageTag } from './image-tag.ts';
import { vendorImage } from './vendor-images.ts';

const OFFICIAL_OWNER = /(?:^|\/)(?:library|cimg|amd64|arm32v\d|arm64v8|i386|ppc64le|s390x)\/$/;
const SHARED_REGISTRY = /^(?:(?:[\w-]+\.)?docker\.io|ghcr\.io|quay\.io|public\.ecr\.aws|cgr\.dev)\//;
const HOST = /^(?:localhost|[^/]*[.:$][^/]*)\//;

/** A container image reference. */
export function image(text: string): Reading | undefined {
  if (text.length > 512) return undefined;
  const [name = '', digest] = text.split('@');
  const reading = vendorImage(name) ?? plainNodeImage(name) ?? otherNodeImage(name);
  if (!reading || digest === undefined) return reading;
  const message = `${quote(name)} is pinned by digest, and the digest decides what runs. Move both by hand.`;
  return {
    ...reading,
    move(target) {
      const move = reading.move(target);
      return reading.range && move.splices.length === 0 ? move : askPerson('pin-digest', message);
    },
  };
}

function plainNodeImage(name: string): Reading | undefined {
  const match = /^(.*[/}])?node(?::([^/]*))?$/.exec(name);
  if (!match) return undefined;
  const [, owner = '', tag] = match;
  const official = !owner || OFFICIAL_OWNER.test(owner) || owner.endsWith('}') || owner.replace(HOST, '') === '';
  const mirrored = HOST.test(owner) && !SHARED_REGISTRY.test(owner);
  if (!official && !(mirrored && tag && /^(?:[89]|[1-9]\d)\b|^[a-z]{3}|^\$/.test(tag))) return undefined;
  if (tag === undefined) return floating(name);
  const reading = imageTag(tag);
  if (!reading) {
    const message = `${quote(name)} has a tag that names no Node version. Check it by hand.`;
    return official ? { move: () => askPerson('pin-invalid', message) } : undefined;
  }
  const at = name.length - tag.length;
  return {
    range: reading.range,
    at,
    move(target) {
      const { splices, note } = reading.move(target);
      const unsure = !official && splices.length > 0 ? unknownTag(owner) : undefined;
      return { splices: splices.map((splice) => shift(splice, at)), note: note ?? unsure };
    },
  };
}

function unknownTag(owner: string): Note {
  const message = `${quote(`${owner}node`)} may not mirror the official image. Check that it has the new tag.`;
  return { code: 'image-unconfirmed', message, risk: 3 };
}

/** Someone else's image with Node in it. Which tags it has cannot be known from here. */
function otherNodeImage(name: string): Reading | undefined {
  if (/\$\{[^}]*node(?:js)?(?![a-z])[^}]*\}|(?:lambda[/-]nodejs|script-node|circleci\/node):.*\$/i.test(name)) {
    return unfollowed(name);
  }
  const match =
    /(?:\/|alpine-)node(?:js)?:(\d{1,2})\b/d.exec(name) ??
    /cypress\/base:(\d{1,2})\b/d.exec(name) ??
    /[/:-]node(?:js)?-?(\d{2})(?![\da-z])/d.exec(name);
  // Node 4 and 6 are not worth mistaking `calico/node:3` or `storj/node:6` for.
  if (!match?.[1] || Number(match[1]) < 8) return undefined;
  const advice = 'It is not an official image, so choose its new tag by hand.';
  return { ...manual(name, Number(match[1]), advice), range: String(Number(match[1])), at: match.indices?.[1]?.[0] };
}
