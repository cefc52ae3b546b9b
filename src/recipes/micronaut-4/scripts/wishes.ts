import type { jvm } from 'drover/toolkit';
import { JAVA, KOTLIN, PLATFORM_GROUP, RELEASES } from './platform.ts';

/** The version to write in place of this one, or nothing if it may stay. No wish ever lowers a version. */
export type Wish = (version: string) => string | undefined;

export function isBelow(version: string, floor: string): boolean {
  const numbers = (text: string): number[] => /^\d+(\.\d+)*/.exec(text)?.[0].split('.').map(Number) ?? [];
  const own = numbers(version);
  const differences = numbers(floor).map((number, index) => (own[index] ?? 0) - number);
  return own.length > 0 && (differences.find((difference) => difference !== 0) ?? 0) < 0;
}

export const raise =
  (floor: string, to: string): Wish =>
  (version) =>
    isBelow(version, floor) ? to : undefined;

export const toMajorOf = (version: string): Wish => raise(version.split('.')[0] ?? version, version);

/** Only for what reads as a language level, since a name such as `release.version` may mean something else. */
export const javaWish: Wish = (level) => (/^(1\.[6-8]|1\.1[0-6]|[6-9]|1[0-6])$/.test(level) ? String(JAVA) : undefined);
export const kotlinWish: Wish = raise('1.9', KOTLIN);

/** Libraries whose older versions fail beside Micronaut 4 or on Java 17, some silently: no log line, no test found. */
const CLASHES: [name: RegExp, wish: Wish][] = [
  [/^ch\.qos\.logback:logback-(classic|core)$/, raise('1.4', '1.5.29')],
  [/^org\.slf4j:(?!slf4j-log4j12)/, raise('2', '2.0.17')],
  [/^org\.apache\.logging\.log4j:log4j-(api|core|bom|to-slf4j|slf4j2-impl)$/, raise('2.19', '2.25.2')],
  [/^org\.yaml:snakeyaml$/, raise('2', '2.4')],
  [/^com\.fasterxml\.jackson(\.\w+)?:jackson-/, raise('2.19', '2.19.2')],
  [/^io\.netty:netty-(?!tcnative)/, raise('4.2', '4.2.9.Final')],
  [/^io\.projectreactor:reactor-(core|test)$/, raise('3.5', '3.7.12')],
  [/^org\.junit(:junit-bom|\.jupiter:|\.vintage:)/, raise('5.14', '5.14.0')],
  [/^org\.junit\.platform:(?!.*surefire)/, raise('1.14', '1.14.0')],
  [/^org\.jetbrains\.kotlin:/, kotlinWish],
  [/^org\.apache\.groovy:/, raise('4', '4.0.28')],
  [/^org\.spockframework:/, (version) => (/-groovy-[23]\./.test(version) ? '2.3-groovy-4.0' : undefined)],
  [/^io\.kotest:/, raise('5', '5.9.1')],
  [/^org\.hibernate\.orm:/, raise('6', '6.6.32.Final')],
  [/^org\.projectlombok:lombok$/, raise('1.18.22', '1.18.42')],
  [/^org\.jacoco:/, raise('0.8.7', '0.8.14')],
  // Below these versions, the packages in them are still `javax`.
  [/^jakarta\.annotation:/, raise('2', '2.1.1')],
  [/^jakarta\.inject:/, raise('2', '2.0.1')],
  [/^jakarta\.persistence:/, raise('3', '3.1.0')],
  [/^jakarta\.transaction:/, raise('2', '2.0.1')],
  [/^jakarta\.validation:/, raise('3', '3.1.1')],
  [/^org\.hibernate\.validator:/, raise('7', '8.0.1.Final')],
];

/** For coordinates that are already Micronaut 4's. */
export function wishFor({ group, artifact }: jvm.Coordinates, to: string): Wish | undefined {
  if (group === PLATFORM_GROUP) return raise('4', to);
  const release = RELEASES.get(group);
  return release ? toMajorOf(release.version) : CLASHES.find(([name]) => name.test(`${group}:${artifact}`))?.[1];
}

/** Several places may share a variable. It moves only if all that want it moved want the same. */
export function agreed(wishes: readonly Wish[], version: string): string | undefined {
  const [first, ...others] = new Set(wishes.flatMap((wish) => wish(version) ?? []));
  return others.length === 0 ? first : undefined;
}
