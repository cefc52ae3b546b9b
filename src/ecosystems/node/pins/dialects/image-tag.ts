import { askPerson, floating, manual, quote, replace, stay, unfollowed } from '../moves.ts';
import type { Note, Reading } from '../pin.ts';
import { DISTRIBUTION, distributionFor } from './distribution.ts';
import { lowestMajor } from './range.ts';
import { codenamed, numbered } from './version.ts';

const FLOATING_TAG = /^(?:latest|lts|current|slim|alpine[\d.]*|bullseye|bookworm|trixie|wheezy|jessie|stretch|buster)$/;

/** A tag of the official image: a version or codename, then a variant. */
export function imageTag(tag: string): Reading | undefined {
  const head = /^[^-$]*/.exec(tag)?.[0] ?? '';
  const reading = numbered(head) ?? codenamed(head);
  if (!reading?.range) {
    if (tag.includes('$')) return unfollowed(tag);
    return FLOATING_TAG.test(head) ? floatingTag(tag) : undefined;
  }
  if (tag.includes('onbuild')) return manual(tag, lowestMajor(reading.range), 'There are no newer onbuild images.');
  return {
    range: reading.range,
    move(target) {
      const { splices } = reading.move(target);
      const old = DISTRIBUTION.exec(tag);
      if (splices.length === 0 || !old) return { splices };
      const next = distributionFor(old[0], target, head.includes('.'));
      if (next === old[0]) return { splices };
      return { splices: [...splices, ...replace(old.index, old[0], next).splices], note: rebased(old[0], next) };
    },
  };
}

export function rebased(old: string, next: string): Note {
  const message = `The new Node has no ${old} image, so this moved to ${next}. Check that the image still builds.`;
  return { code: 'image-rebased', message, risk: 3 };
}

/** A tag such as `lts-buster` stopped floating when its distribution was dropped. */
function floatingTag(tag: string): Reading {
  const distribution = DISTRIBUTION.exec(tag)?.[0];
  return {
    move: (target) =>
      distribution && distributionFor(distribution, target, false) !== distribution
        ? askPerson('pin-manual', `${quote(tag)} is not built for Node ${target.major}. Choose a newer tag by hand.`)
        : stay(floating(tag).move(target).note),
  };
}
