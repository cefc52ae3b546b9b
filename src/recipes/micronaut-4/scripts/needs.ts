import { posix } from 'node:path';
import { jvm } from 'drover/toolkit';
import { coordinatesOf, VALIDATION_PROCESSOR } from './coordinates.ts';
import { declares, hasMicronautPlugin, isSource, isTest, type Module } from './modules.ts';
import { isSettings } from './settings.ts';
import { unlessBroken, type Work } from './work.ts';

/** `version` is for a build that has no platform. Micronaut's own modules have theirs in platform.ts. */
export interface Need extends jvm.Dependency {
  isProcessor?: boolean;
}

/** What came with Micronaut 3 unasked, by the names that use it. `unless` matches dependencies that still bring it. */
const BY_NAME: { uses: RegExp; needs: string; unless?: RegExp; scope?: 'provided' }[] = [
  { uses: /^(jakarta\.validation|io\.micronaut\.validation)\./, needs: 'io.micronaut.validation:micronaut-validation' },
  { uses: /^io\.micronaut\.retry\./, needs: 'io.micronaut:micronaut-retry' },
  { uses: /^io\.micronaut\.websocket\./, needs: 'io.micronaut:micronaut-websocket' },
  { uses: /^io\.micronaut\.session\./, needs: 'io.micronaut.session:micronaut-session', unless: /security-session$/ },
  {
    uses: /^io\.micronaut\.(discovery|health)\./,
    needs: 'io.micronaut:micronaut-discovery-core',
    unless: /:micronaut-(management|runtime|http-client|discovery-client)$/,
  },
  {
    uses: /^io\.micronaut\.http\.client\./,
    needs: 'io.micronaut:micronaut-http-client-core',
    unless: /:micronaut-.*http-client/,
  },
  { uses: /^io\.micronaut\.jackson\./, needs: 'io.micronaut:micronaut-jackson-databind' },
  {
    uses: /^com\.fasterxml\.jackson\.(databind|core|annotation)\./,
    needs: 'com.fasterxml.jackson.core:jackson-databind:2.19.2',
    unless: /jackson-(databind|module-kotlin)$/,
  },
  { uses: /^reactor\.(core|util)\./, needs: 'io.micronaut.reactor:micronaut-reactor', unless: /:micronaut-reactor/ },
  { uses: /^kotlinx\.coroutines\.flow\./, needs: 'io.micronaut.kotlin:micronaut-kotlin-runtime' },
  {
    uses: /^io\.micronaut\.inject\.(ast|visitor|writer|processing)\./,
    needs: 'io.micronaut:micronaut-core-processor',
    scope: 'provided',
  },
  { uses: /^org\.yaml\.snakeyaml\./, needs: 'org.yaml:snakeyaml:2.4' },
  {
    uses: /^com\.github\.benmanes\.caffeine\./,
    needs: 'com.github.ben-manes.caffeine:caffeine:3.2.1',
    unless: /cache-caffeine$/,
  },
  {
    uses: /^jakarta\.persistence\./,
    needs: 'jakarta.persistence:jakarta.persistence-api:3.1.0',
    unless: /hibernate-(jpa|core|reactive)/,
  },
  {
    uses: /^jakarta\.transaction\./,
    needs: 'jakarta.transaction:jakarta.transaction-api:2.0.1',
    unless: /^io\.micronaut\.data:|hibernate-jpa$/,
  },
];
/** Each of these brought Jackson along. */
const SPEAKS_JSON =
  /^io\.micronaut.*:micronaut-(.*http-(server|client).*|management|runtime|kafka.*|rabbitmq|function.*|graphql)$/;
const HAS_JSON = /:micronaut-(jackson-databind|serde-(jackson|jsonp|bson))$/;

/** What the module's sources and settings use, and its build lacks. */
export async function needsOf(work: Work, module: Module): Promise<Need[]> {
  const names = { main: new Set<string>(), test: new Set<string>() };
  for (const file of module.files.filter(isSource)) {
    const text = await work.peek(file);
    for (const { name } of unlessBroken(() => jvm.qualifiedNames(file, text)) ?? [])
      names[isTest(file) ? 'test' : 'main'].add(name);
  }
  if (await inheritsConstraints(work, module)) names.main.add('jakarta.validation.Valid');
  const usage = (uses: RegExp): 'main' | 'test' | undefined =>
    (['main', 'test'] as const).find((where) => [...names[where]].some((name) => uses.test(name)));
  const needs: Need[] = [];
  const add = (notation: string, scope: jvm.Dependency['scope'], unless?: RegExp): void => {
    const need = { ...coordinatesOf(notation), scope };
    const present = [
      ...module.declared,
      ...needs.map((one) => ({ ...one, forTests: one.scope === 'test', atRunTime: one.scope === 'runtime' })),
    ];
    const serves = (one: Module['declared'][number]): boolean =>
      (jvm.nameOf(one) === jvm.nameOf(need) || Boolean(unless?.test(jvm.nameOf(one)))) &&
      (scope === 'test' || !one.forTests) &&
      (scope === 'runtime' || !one.atRunTime);
    if (!present.some(serves)) needs.push(need);
  };
  const speakers = module.declared.filter((one) => SPEAKS_JSON.test(jvm.nameOf(one)));
  const isApplication =
    hasMicronautPlugin(module) &&
    module.scripts.some(({ text }) => /\bruntime[\s(=]+["']|\.application["']/.test(text));
  const client = usage(/^io\.micronaut\.http\.client\./);
  if (module.files.some(isSource) && (isApplication || client || speakers.length > 0)) {
    const isForTests = !isApplication && client !== 'main' && speakers.every(({ forTests }) => forTests);
    add('io.micronaut:micronaut-jackson-databind', isForTests ? 'test' : 'compile', HAS_JSON);
  }
  for (const { uses, needs: notation, unless, scope } of BY_NAME) {
    const where = usage(uses);
    if (where) add(notation, where === 'test' ? 'test' : (scope ?? 'compile'), unless);
  }
  const yaml = module.files.filter((file) => isSettings(file) && !file.endsWith('.properties'));
  if (yaml.length > 0) add('org.yaml:snakeyaml:2.4', yaml.every(isTest) ? 'test' : 'runtime');
  // Gradle's own launcher is too old for the platform's JUnit, which then finds no test.
  if (
    module.files.some(isTest) &&
    module.scripts.some(({ text }) => /useJUnitPlatform|\btestRuntime[\s(=]+["']/.test(text))
  ) {
    add('org.junit.platform:junit-platform-launcher:1.14.0', 'test');
  }
  // The code that gRPC generates still has `@javax.annotation.Generated`.
  if (module.files.some((file) => file.endsWith('.proto')))
    add('javax.annotation:javax.annotation-api:1.3.2', 'provided');
  if (module.lineage.some(({ pom }) => pom.properties.get('micronaut.test.resources.enabled')?.text === 'true')) {
    add('io.micronaut.testresources:micronaut-test-resources-client', 'provided');
  }
  // Without its processor, a constraint or a role compiles and is never checked.
  const processor = (coordinates: jvm.Coordinates, where: 'main' | 'test' | undefined): void => {
    if (where) needs.push({ ...coordinates, isProcessor: true, scope: where === 'test' ? 'test' : 'compile' });
  };
  processor(VALIDATION_PROCESSOR, usage(/^(jakarta\.validation|io\.micronaut\.validation)\./));
  if (declares(module, /^io\.micronaut\.security:/)) {
    processor(
      coordinatesOf('io.micronaut.security:micronaut-security-annotations'),
      usage(/^jakarta\.annotation\.security\./),
    );
  }
  return needs;
}

/** A class may take its constraints from a supertype in another module, and never name validation itself. */
async function inheritsConstraints(work: Work, module: Module): Promise<boolean> {
  const supertypes = new Set<string>();
  for (const file of module.files.filter((one) => isSource(one) && !isTest(one))) {
    const text = await work.peek(file);
    for (const [header] of text.matchAll(/\b(?:class|interface)\s+\w+[^{;]{0,2000}/g)) {
      const [, listed = ''] =
        /(?:\b(?:extends|implements)\b|:)(.*)/s.exec(header.replace(/\((?:[^()]|\([^()]*\))*\)/g, '')) ?? [];
      for (const name of listed.match(/[A-Z]\w*/g) ?? []) supertypes.add(name);
    }
  }
  for (const file of work.repo.files.filter((one) => isSource(one) && supertypes.has(posix.parse(one).name))) {
    if (/import\s+(javax|jakarta)\.validation\./.test(await work.peek(file))) return true;
  }
  return false;
}
