import { posix } from 'node:path';
import { jvm } from 'drover/toolkit';
import { JAVA } from './platform.ts';
import { isBelow } from './wishes.ts';
import type { Work } from './work.ts';

/** A place that names a JDK older than 17. */
interface OldJdk extends jvm.Span {
  /** Nothing where no name for the newer one is sure to exist. */
  text?: string;
}

interface Format {
  file: RegExp;
  /** `pin` is what gets replaced. */
  pin: RegExp;
  next(pin: string): string | undefined;
}

const isOld = (version: string): boolean => isBelow(version, String(JAVA));
const PLAIN = /^(1\.)?\d+(\.(\d+|x))*$/;
const plain = (pin: string): string | undefined => (PLAIN.test(pin) ? String(JAVA) : undefined);
/** A release that these managers have. They take no bare major. */
const TEMURIN = { sdkman: '17.0.15-tem', asdf: 'temurin-17.0.15+6' };
const FORMATS: Format[] = [
  { file: /^\.java-version$/, pin: /^\s*(?<pin>\S+)/dg, next: plain },
  {
    file: /^\.sdkmanrc$/,
    pin: /^\s*java\s*=\s*(?<pin>\S+)/dgm,
    next: (pin) => (/-(tem|open|adpt)$/.test(pin) ? TEMURIN.sdkman : undefined),
  },
  {
    file: /^\.tool-versions$/,
    pin: /^\s*java[ \t]+(?<pin>\S+)/dgm,
    next: (pin) => (/^(temurin|adoptopenjdk|openjdk)-/.test(pin) ? TEMURIN.asdf : plain(pin)),
  },
  { file: /^\.?mise\.toml$/, pin: /^\s*java\s*=\s*["'](?:[a-z]+-)?(?<pin>[^"']+)/dgm, next: plain },
];
const IMAGE =
  /(?<=[\s/"'])(?<pin>(?:eclipse-temurin|amazoncorretto|openjdk|adoptopenjdk|zulu-openjdk|maven|gradle|java\d+|openjdk\d+)[\w-]*(?::[\w.-]+)?(?:@\S+)?)/dg;
/** Families whose tags for 17 are those for 8 and 11, with the other number. */
const SAME_TAGS =
  /^(eclipse-temurin:|amazoncorretto:|zulu-openjdk(?:-alpine)?:|maven:3(?:\.9)?-(?:eclipse-temurin|amazoncorretto)-|gradle:jdk)\d+((?:-(?:jdk|jre|alpine|jammy|focal))*)$/;
const LEVEL_KEY = /^[ \t-]*java(?:[-_]versions?)?:[ \t]*(?<value>[^\n#]*(?:\n[ \t]*-[ \t]*["']?\d.*)*)/dgm;

export function oldJdksIn(file: string, text: string): OldJdk[] {
  const name = posix.basename(file);
  const format = FORMATS.find((one) => one.file.test(name));
  if (format) {
    return [...text.matchAll(format.pin)].flatMap((match) => {
      const pin = match.groups?.pin ?? '';
      // Vendors have digits in their names too: `openjdk64-11.0.2`, `22.3.r11-grl`.
      const level = /(?:\.r|java)(\d+)/.exec(pin)?.[1] ?? /(?:^|-)(\d[\d.]*)/.exec(pin)?.[1] ?? '';
      return isOld(level) ? [{ ...jvm.groupSpan(match, 'pin'), text: format.next(pin) }] : [];
    });
  }
  const images = [...text.matchAll(IMAGE)].flatMap((match) => {
    const pin = match.groups?.pin ?? '';
    if (!/^\s*(FROM\s|-?\s*(image|container):)/i.test(text.slice(jvm.lineStart(text, match.index), match.index + 1)))
      return [];
    const level = (/^(maven|gradle)/.test(pin) ? /(?:jdk|temurin|corretto)-?(\d+)/ : /(?:^java|^openjdk|:)(\d+)/).exec(
      pin,
    )?.[1];
    const next = SAME_TAGS.test(pin) ? pin.replace(SAME_TAGS, (_, head, tail) => `${head}${JAVA}${tail}`) : undefined;
    return isOld(level ?? '') ? [{ ...jvm.groupSpan(match, 'pin'), text: next }] : [];
  });
  const levels = [...text.matchAll(LEVEL_KEY)].flatMap((match) => {
    const value = match.groups?.value ?? '';
    const { start } = jvm.groupSpan(match, 'value');
    const numbers = value.includes('$') ? [] : [...value.matchAll(/\d[\d.x]*/g)];
    // Which jobs of a matrix are still wanted is for its owner to say.
    const text = numbers.length === 1 ? String(JAVA) : undefined;
    const old = numbers.find(([number]) => isOld(number));
    return old ? [{ start: start + old.index, end: start + old.index + old[0].length, text }] : [];
  });
  return [...images, ...levels];
}

export const namesJdk = (file: string): boolean =>
  FORMATS.some((one) => one.file.test(posix.basename(file))) ||
  /(^|[/.])(Docker|Container)file[\w.-]*$|^\.github\/.*\.ya?ml$|(^|\/)\.gitlab-ci\.yml$/.test(file);

export async function moveToJava17(work: Work, files: readonly string[]): Promise<void> {
  for (const file of files.filter(namesJdk)) {
    const splices = (text: string): jvm.Splice[] =>
      oldJdksIn(file, text).flatMap((one) => (one.text ? [{ ...one, text: one.text }] : []));
    await work.edit(file, (text) => jvm.splice(text, ...splices(text)), /java|jdk|^\W*\d/i);
  }
}
