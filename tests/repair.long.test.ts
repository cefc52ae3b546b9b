import { describe, expect } from 'vitest';
import { BRANCH, like, test, tested, testFile } from './support/story.ts';

const breaksOn24 = (error: string) =>
  `exports.add = (a, b) => { if (process.version.startsWith('v24')) throw new TypeError('${error}'); return a + b; };\n`;

describe.concurrent('repair', () => {
  test("a user's skill mends a row, and its useless fix leaves no trace", async ({ user }) => {
    const warns =
      "if (isNew) process.emitWarning('Old.', 'DeprecationWarning', 'DEP0999'); assert.equal(app.add(1, 2), 3)";
    const repo = await user.repo(
      'app',
      tested({ 'index.js': breaksOn24('adder is gone'), 'test.js': testFile({ adds: warns }) }),
    );
    await user.write({
      'skills/adder/SKILL.md': '---\nname: adder\ndescription: Gone.\nmetadata:\n  match-output: adder is gone\n---\n',
      'skills/adder/rule.ts': `import { defineRule } from 'drover';
        export default defineRule({ fixes: () => [
          { kind: 'source', summary: 'Hope', apply: (repo) => repo.write('hope.txt', '') },
          { kind: 'source', summary: 'Use plus', apply: (repo) => repo.write('index.js', 'exports.add = (a, b) => a + b;') },
        ] });`,
      'skills/other/SKILL.md': '---\nname: other\ndescription: Other.\nmetadata:\n  match-output: never\n---\n',
      'skills/other/rule.ts': 'process.exit(9);',
      'up.ts': `import { nodeUpgrade } from 'drover/recipes';
        export default { ...nodeUpgrade({ to: 24 }), repair: { skills: './skills' } };`,
    });
    await user.drover('run', 'up.ts', '--auto-merge', 'app');

    const { status, risk, cells } = await repo.row();
    expect({ status, risk }).toEqual({ status: 'merged', risk: 2 });
    expect(cells.change.repairs).toMatchObject([
      { summary: 'Hope', kept: false },
      { skill: 'adder', kept: true },
    ]);
    expect(cells.evidence.findings).toEqual([{ code: 'deprecation', message: like(/DEP0999: Old/) }]);
    expect(await repo.git('diff', '--name-only', repo.firstCommit)).toBe('.nvmrc\nindex.js');
    expect(await repo.git('log', '-1', '--format=%B')).toContain('Drover-Fix: adder (source): Use plus');
  });

  test("a person's commit hides neither a fix that needs a person nor a pin that came later", async ({ user }) => {
    const seals = "exports.seal = (password) => require('crypto').createCipher('aes-256-cbc', password);\n";
    const repo = await user.repo('app', tested({ 'index.js': `exports.add = (a, b) => a + b;\n${seals}` }));
    await user.upgrade('app');
    await repo.git('switch', BRANCH);
    await repo.commit({ '.nvmrc': '24.1\n' });
    await repo.git('switch', 'main');
    const moved = await repo.commit({ Dockerfile: 'FROM node:20\n' });
    await user.upgrade('app');
    const { reason, cells } = await repo.row();
    expect(reason.message.split('\n')).toEqual([like(/skill create-cipher/), like(/^Dockerfile: The steps would now/)]);
    expect([cells.change.repairs.length, await repo.head()]).toEqual([1, moved]);
  });

  test('a repository with no pin to move is still tried on the new Node', async ({ user }) => {
    const unpinned = (files = {}, scripts = {}) => {
      const { '.nvmrc': _, ...rest } = tested(files, scripts);
      return rest;
    };
    const fine = await user.repo('fine', unpinned({}, { postinstall: 'test "$CYPRESS_INSTALL_BINARY" = 0' }));
    await user.repo('broken', unpinned({ 'index.js': breaksOn24('gone') }));
    await user.upgrade('--from', '20', 'fine', 'broken');
    expect(await user.rows()).toMatchObject([
      {
        status: 'skipped',
        reason: { code: 'no-change', message: like(/no gate regresses on Node 24.* 1 test passed/) },
      },
      { status: 'stuck', reason: { code: 'regression' } },
    ]);
    expect((await fine.row()).cells.evidence.gates[0]).toMatchObject({ name: 'install', verdict: 'passes' });
    expect(await fine.git('branch', '--format=%(refname:short) %(objectname)')).toBe(`main ${fine.firstCommit}`);
  });

  test('rows that fail alike are one cause, and a person mends one in its checkout', async ({ user }) => {
    const first = await user.repo(
      'first',
      tested({ 'index.js': breaksOn24('no /srv/a.js after 3 tries'), made: '' }, { postinstall: 'echo x >made' }),
    );
    await user.repo('second', tested({ 'index.js': breaksOn24('no /opt/b.js after 5 tries') }));
    await user.upgrade('first', 'second');
    expect((await user.drover('status')).stdout).toContain(
      'stuck  regression: TypeError: no <path> after N tries (2)\n  first #1, second #2',
    );
    expect((await user.drover('show', '1')).stdout).toMatch(
      /What regressed\n.*1 regressed test.*show it\n {2}\| TypeError: no \/srv.*index.js:1.*Likely cause.*tried.*drover open 1/s,
    );

    const inCheckout = (script: string, ...flags: string[]) =>
      user.drover('open', '1', ...flags, '--', 'sh', '-c', script);
    expect(await inCheckout('node -v; cat .nvmrc; exit 3', '--before')).toMatchObject({
      stdout: like(/^v20.*\n20$/),
      stderr: like(/with no sandbox/),
      exitCode: 3,
    });
    expect((await inCheckout('node -v; echo "exports.add = (a, b) => a + b" >index.js')).stdout).toMatch(/^v24/);
    await inCheckout('git -c user.name=Pat -c user.email=pat@example.com commit -qam Mend && git push -q');
    expect(await first.git('log', '--format=%s', BRANCH)).toBe('Mend\nUpgrade Node to 24\nStart');
    expect(await first.git('diff', '--name-only', 'main', BRANCH)).toBe('.nvmrc\nindex.js');
    await user.drover('retry', '1');
    await user.upgrade('first');
    expect([(await first.row()).status, await first.read('.nvmrc')]).toEqual(['merged', '24\n']);
  });
});
