import type { Finding, Repo } from 'drover';
import { expect, test } from 'vitest';
import { freeze, toFreeze } from './frozen/freeze.ts';
import { removeCopies, thaw } from './frozen/thaw.ts';
import { layoutOf } from './layout/index.ts';
import { holdsBack } from './layout/maven.ts';
import { routesIn } from './run-time/routes.ts';
import { servicesIn } from './run-time/services.ts';

function repoOf(given: Record<string, string>) {
  const tree = { ...given };
  const findings: Finding[] = [];
  const within = (path: string) => Object.keys(tree).filter((file) => file === path || file.startsWith(`${path}/`));
  const open = () =>
    ({
      files: Object.keys(tree),
      exists: async (path: string) => within(path).length > 0,
      read: async (path: string) => tree[path],
      readBytes: async (path: string) => Buffer.from(tree[path]),
      write: async (path: string, content: string) => Object.assign(tree, { [path]: Buffer.from(content).toString() }),
      remove: async (path: string) => within(path).map((file) => delete tree[file]),
      report: (finding: Finding) => findings.push(finding),
    }) as unknown as Repo;
  const layout = () => layoutOf(open(), {});
  return {
    ...{ tree, findings, open, layout },
    freeze: async () => freeze(open(), await layout()),
    thaw: async (dir: string) => thaw(open(), (await layout()).poms, dir),
    cleanUp: async () => removeCopies(open(), (await layout()).poms),
    pending: async () => (await layout()).modules.flatMap(({ dir, pending }) => (pending ? dir : [])),
  };
}

const named = (name: string) => {
  const [group, artifact, version] = name.split(':');
  return `<groupId>${group}</groupId><artifactId>${artifact}</artifactId>${version ? `<version>${version}</version>` : ''}`;
};
const uses = (...names: string[]) =>
  `<dependencies>${names.map((name) => `<dependency>${named(name)}</dependency>`).join('')}</dependencies>`;
const modules = (...dirs: string[]) =>
  `<packaging>pom</packaging>\n  <modules>${dirs.map((dir) => `\n    <module>${dir}</module>`).join('')}\n  </modules>`;
const pom = (artifact: string, parent: string, rest = '') =>
  `<project>\n  <parent>\n    ${named(parent)}\n  </parent>\n  ${named(`acme:${artifact}:1`)}\n  ${rest}\n</project>\n`;
const [THREE, FOUR] = ['io.micronaut:micronaut-parent:3.10.4', 'io.micronaut.platform:micronaut-parent:4.10.8'];
const MONEY = '${project.groupId}:money:${project.version}';

const MONOREPO = {
  'pom.xml': pom('root', THREE, modules('services', 'money', 'tax')),
  'services/pom.xml': pom(
    'services',
    'acme:root:1',
    `${modules('orders', 'plain')}<dependencyManagement>${uses('acme:tax:1')}</dependencyManagement>`,
  ),
  'services/orders/pom.xml': pom('orders', 'acme:services:1', uses('acme:tax')),
  'services/plain/pom.xml': pom('plain', 'acme:services:1'),
  'money/pom.xml': pom('money', 'acme:root:1'),
  'money/src/main/java/Money.java': 'class Money {}',
  'tax/pom.xml': pom('tax', 'acme:root:1', uses(MONEY)),
};

test('a library comes before whatever uses it', async () => {
  expect((await repoOf(MONOREPO).layout()).modules.map(({ dir, uses }) => [dir, ...uses])).toEqual([
    ['money'],
    ['tax', 'money'],
    ['services/orders', 'tax'],
    ['services/plain'],
  ]);
});

test.each(['\n', '\r\n'])(
  'freezing, thawing each module and cleaning up give back every byte, with %j',
  async (ending) => {
    const files = Object.fromEntries(
      Object.entries(MONOREPO).map(([file, text]) => [file, `\uFEFF${text.replaceAll('\n', ending)}`]),
    );
    const repo = repoOf(files);
    await repo.freeze();
    expect(
      Object.keys(repo.tree)
        .filter((file) => !(file in files))
        .sort(),
    ).toEqual([
      'money-micronaut-3/pom.xml',
      'money-micronaut-3/src/main/java/Money.java',
      'pom-micronaut-3.xml',
      'services/pom-micronaut-3.xml',
      'tax-micronaut-3/pom.xml',
    ]);
    expect(repo.tree['services/pom-micronaut-3.xml']).toMatch(
      /root-micronaut-3.*>\.\.\/pom-micronaut-3\.xml<.*tax-micronaut-3/s,
    );
    const frozen = await repo.layout();
    expect(frozen.modules.flatMap(({ builtFrom }) => builtFrom)).toEqual([]);
    expect(frozen.modules.find(({ dir }) => dir === 'services/orders')?.uses).toEqual(['tax']);
    expect(toFreeze(frozen)).toEqual([]);

    await expect(repo.cleanUp()).rejects.toThrow(/still use a frozen copy: services\/orders/);
    for (const { dir } of frozen.modules) await repo.thaw(dir);
    await repo.cleanUp();
    expect(repo.tree).toEqual(files);
    expect(repo.findings).toEqual([]);
  },
);

test('once the parents have moved, only what is on a copy has yet to', async () => {
  const repo = repoOf(MONOREPO);
  await repo.freeze();
  repo.tree['pom.xml'] = repo.tree['pom.xml'].replace(named(THREE), named(FOUR));
  await repo.thaw('money');
  expect(await repo.pending()).toEqual(['tax', 'services/orders', 'services/plain']);
});

test('an edit that went only into a copy calls for a person', async () => {
  const repo = repoOf(MONOREPO);
  await repo.freeze();
  repo.tree['money-micronaut-3/src/main/java/Money.java'] = 'class Money { int fixed; }';
  await repo.thaw('tax');
  expect(repo.findings).toMatchObject([
    { code: 'frozen-copy-edited', file: 'money-micronaut-3/pom.xml', needsPerson: true },
  ]);
});

test('a folder that only has the name of a copy is neither overwritten nor deleted', async () => {
  const files = { ...MONOREPO, 'money-micronaut-3/pom.xml': pom('demo', THREE) };
  const repo = repoOf(files);
  await repo.cleanUp();
  expect(repo.tree).toEqual(files);
  await expect(repo.freeze()).rejects.toThrow('needs the place of money-micronaut-3/pom.xml');
});

test('a library that is taken as published needs no copy, and a person must name its new version', async () => {
  const repo = repoOf({
    'money/pom.xml': pom('money', THREE),
    'orders/pom.xml': pom('orders', THREE, uses('acme:money:0.9')),
  });
  expect(toFreeze(await repo.layout())).toEqual([]);
  await repo.thaw('orders');
  expect(repo.findings).toMatchObject([{ code: 'published-library', line: 6, needsPerson: true }]);
});

test("a version that comes from a company's parent is never taken for Micronaut 4", async () => {
  const { poms } = await repoOf({
    'pom.xml': pom('app', 'acme:company:7', uses('io.micronaut:micronaut-inject')),
  }).layout();
  expect(holdsBack(poms, poms.all[0])).toMatch(/outside the repository/);
});

test.each([
  ['gradle.properties', 'micronautVersion=3.9.1', ['.']],
  ['gradle.properties', '#micronautVersion=3.9.1\nmicronautVersion = 4.1.0', []],
  ['gradle/libs.versions.toml', '[versions]\nmicronaut = "3.9.1"', ['.']],
  ['gradle/libs.versions.toml', '[versions]\nmicronaut = "4.1.0"\nmicronaut-reactor = "3.1.0"', []],
  ['api/build.gradle.kts', 'micronaut {\n  version("3.9.1")\n}', ['.']],
  ['api/build.gradle', 'version = "4.0.0"', ['.']],
])('a Gradle build is one module: %s with %j', async (file, text, pending) => {
  const repo = repoOf({
    'settings.gradle': '',
    'build.gradle': 'implementation "io.micronaut:micronaut-inject"',
    [file]: text,
  });
  expect(await repo.pending()).toEqual(pending);
});

test('routes are read from Java and Kotlin controllers', () => {
  const java = `@Controller("/orders") class Orders {
    @Get String list() {}
    @Get(uri = "/{id:[0-9]{1,4}}/lines{?page,size}") String lines() {}
    @Get(Paths.SECRET) String constant() {}
    @Post("/new") String make() {}
    // @Get("/old")
  }
  @Client("/other") interface Other { @Get("/x") String x(); }`;
  expect(routesIn('Orders.java', java)).toEqual(['/orders', '/orders/1/lines']);
  const kotlin =
    'package acme.shop\n@Controller("\\${api.path:/v1}")\nclass Cafés {\n  @Get(uris = ["/é", "/b/"])\n  fun a() = 1\n}\n';
  expect(routesIn('Cafes.kt', kotlin)).toEqual(['/v1/%C3%A9', '/v1/b']);
});

test('a service with no runnable jar starts from its class path, under its context path', async () => {
  const repo = repoOf({
    "it's/pom.xml": pom(
      'app',
      THREE,
      uses('io.micronaut:micronaut-http-server-netty', 'io.micronaut:micronaut-management'),
    ),
    "it's/src/main/kotlin/App.kt": 'package acme\nfun main(args: Array<String>) { Micronaut.run(*args) }',
    "it's/src/main/resources/application.yml": 'micronaut:\n  server:\n    contextPath: shop/\n',
  });
  const layout = await repo.layout();
  const [{ service }] = (await servicesIn(repo.open(), layout, layout.modules[0])).applications;
  expect(service).toMatchObject({
    health: '/shop/health',
    command: expect.stringMatching(/cd 'it'\\''s' && java -cp .* acme.AppKt$/),
  });
});

test('a service is found by its build, takes routes from its library, and says what no request reaches', async () => {
  const mainClass = '<properties><exec.mainClass>io.micronaut.runtime.Micronaut</exec.mainClass></properties>';
  const repo = repoOf({
    ...MONOREPO,
    'services/orders/pom.xml': pom('orders', 'acme:services:1', mainClass + uses('acme:tax')),
    'services/orders/src/main/java/Orders.java': '@Controller(Paths.ORDERS)\nclass Orders { @Get String all() {} }',
    'services/plain/src/main/java/Plain.java': '@Controller\nclass Plain { @Get String all() {} }',
    'money/src/main/java/Rates.java': '@Validated @Controller("/rates")\nclass Rates { @Get String all() {} }',
  });
  const layout = await repo.layout();
  expect(await Promise.all(layout.modules.map((module) => servicesIn(repo.open(), layout, module)))).toMatchObject([
    { applications: [], gaps: [] },
    { applications: [], gaps: [] },
    { applications: [{ paths: ['/drover/no-such-path', '/rates'] }], gaps: [{ code: 'not-asked' }] },
    { applications: [], gaps: [{ code: 'not-booted' }] },
  ]);
});

test('a bare list of dependencies is frozen with the library behind it, and an image that would lack a copy is named', async () => {
  const repo = repoOf({
    ...MONOREPO,
    'tax/pom.xml': pom('tax', 'acme:root:1', `<packaging>pom</packaging>${uses(MONEY)}`),
    'services/orders/Dockerfile': 'FROM maven\nCOPY ./money/ /build/money\n',
  });
  await repo.freeze();
  expect(repo.tree['tax/pom-micronaut-3.xml']).toContain('money-micronaut-3');
  expect((await repo.layout()).modules.find(({ dir }) => dir === 'services/orders')).toMatchObject({
    uses: ['money'],
    builtFrom: [],
  });
  expect(repo.findings).toMatchObject([{ code: 'copy-left-out', line: 2, needsPerson: true }]);
});

test('an included Gradle build comes first', async () => {
  const repo = repoOf({ 'app/settings.gradle': "includeBuild '../lib'", 'lib/settings.gradle': '' });
  expect((await repo.layout()).modules).toMatchObject([{ dir: 'lib' }, { dir: 'app', builtFrom: ['lib'] }]);
});
