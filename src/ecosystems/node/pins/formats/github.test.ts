import { expect, test } from 'vitest';
import { expectUpgrade, upgrade } from '../fixture.ts';

const CI = '.github/workflows/ci.yml';

const setUp = (version: string, head = '') => `${head}jobs:
  test:
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: ${version}
`;

const matrix = (body: string, version = '${{ matrix.node }}') =>
  `${setUp(version)}    strategy:\n      matrix:\n${body.replace(/^(?=.)/gm, '        ')}\n`;

test.each(['«18.10→24.16»', '"«18→24».x" # why', '>-\n            «18→24»', 'lts/«iron→krypton»'])(
  'node-version: %s',
  (version) => expectUpgrade(CI, setUp(version)),
);

test('a version that YAML would read as another number is quoted', async () => {
  await expectUpgrade(CI, setUp("«18.2→'24.10'»"), [], '24.10.0');
  await expectUpgrade(CI, matrix("node: [18.10«→, '24.10'»]"), [], '24.10.0');
});

test.each([
  'node: [ 16,18«→,24» ]',
  "node: ['18.x', '16.x', \"lts/*\"«→, '24.x'»]",
  'node: [18, 26«→, 24»]',
  'node: [18, 24.1]',
  'node: [18]\ninclude: [{ node: 24 }]',
  'node:\n- 16\n- "18" # newest«→\n- "24"»\nos: [a]',
  'node: [\n  16,\n  18, # newest«→\n  24,»\n]',
  'node: [16, 18«→, 24»]\ninclude:\n  - node: 18\n    coverage: true\nexclude:\n  - node: 16',
  'include:\n  - { node: 16, os: a }\n  - os: b\n    node: 18«→\n  - os: b\n    node: 24»\n# end',
  'name: [Node 18]\ninclude:\n  - name: Node 18\n    node: 18«→\n  - name: Node 24\n    node: 24»',
])('a matrix gains the target and keeps its entries: %j', async (body) => {
  const text = matrix(body);
  await expectUpgrade(CI, text);
  await expectUpgrade(CI, text.replaceAll('\n', '\r\n'));
});

test('a matrix of objects gains an object', () =>
  expectUpgrade(CI, matrix('on: [{ v: 18, x: 1 }«→, { v: 24, x: 1 }»]', '${{ matrix.on.v }}.x')));

test('a matrix that cannot grow safely, or should be looked at, says so', async () => {
  await expectUpgrade(CI, matrix('os: [a]\ninclude: [{ os: a, node: 18 }]'), ['10: pin-manual, needs a person']);
  await expectUpgrade(CI, matrix('node: [16, 18«→, 24»]\ninclude: [{ node: 16, npm: 8 }, { node: 18, npm: 9 }]'), [
    '9: matrix-incomplete, risk 3',
  ]);
  await expectUpgrade(CI, matrix('node: [18«→, 24»]', '${{ matrix.node }}\n      - run: npm publish'), [
    '10: matrix-publishes, risk 3',
  ]);
});

test('variables and inputs are followed', async () => {
  await expectUpgrade(CI, setUp('${{ env.V }}', 'env:\n  V: «18→24»\n  PG: 18\n'));
  await expectUpgrade(
    CI,
    setUp(
      "${{ inputs.v || '«16→24»' }}",
      'on:\n  workflow_dispatch:\n    inputs:\n      v: { default: «18→24», options: [16, 18«→, 24»] }\n',
    ),
  );
});

test('a version read from a version file is moved there', () =>
  expectUpgrade(CI, `${setUp('${{ steps.nvm.outputs.v }}')}      - { id: nvm, run: cat .nvmrc }\n`));

test.each(['${{ vars.NODE }}', '${{ matrix.node }}', '${{ fromJSON(needs.a.outputs.b) }}'])(
  '%s cannot be followed',
  (version) => expectUpgrade(CI, setUp(version), ['6: pin-unfollowed, needs a person']),
);

test("a computed matrix goes to a person, unless it is computed from Node's releases", async () => {
  const workflow = (action: string) =>
    `${matrix('node: ${{ fromJson(needs.list.outputs.all) }}')}  list: { steps: [{ uses: ${action} }] }\n`;
  await expectUpgrade(CI, workflow('ljharb/actions/node/matrix@main'));
  await expectUpgrade(CI, workflow('acme/versions@v1'), ['6: pin-unfollowed, needs a person']);
});

test('a variable that refers to itself cannot be followed', () =>
  expectUpgrade(CI, setUp('${{ env.A }}', 'env: { A: "${{ env.A }}" }\n'), ['1: pin-unfollowed, needs a person']));

test('containers, scripts and called workflows move', () =>
  expectUpgrade(
    CI,
    `jobs:
  a:
    container: { image: "node:\${{ matrix.v }}-slim" }
    strategy: { matrix: { v: [18«→, 24»], node: [1, 2, 3, 4] } }
    steps:
      - uses: docker://node:«18→24»
      - run: echo shard \${{ matrix.node }}
  b:
    strategy: { matrix: { v: [18«→, 24»] } }
    steps:
      - run: |
          nvm install \${{ matrix.v }}
  c:
    uses: acme/ci/.github/workflows/test.yml@v1
    with: { node-version: «18→24», java-version: 18 }
`,
  ));

test('what a caller passes to a local action moves with its default', async () => {
  const files = (major: number) => ({
    [CI]: `jobs: { a: { steps: [{ uses: ./.github/actions/prepare, with: { v: ${major} } }] } }`,
    '.github/actions/prepare/action.yml': `inputs: { v: { default: ${major} } }
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: \${{ inputs.v }}
`,
  });
  expect((await upgrade(files(18))).after).toEqual(files(24));
});

test('an action moves only to a runtime that exists', async () => {
  await expectUpgrade('action.yaml', 'runs: { using: node«16→20» }', [], '20.19.0');
  await expectUpgrade('action.yaml', 'runs: { using: node20 }', ['1: runtime-unavailable, needs a person'], '22.1.0');
});
