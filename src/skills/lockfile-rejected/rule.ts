import { defineRule, type Fix, type RuleRepo } from 'drover';
import semver from 'semver';

export default defineRule({
  fixes({ dependencies: { manager, lockfile } }, { node, output }) {
    const conflict = output.includes('ERESOLVE');
    const rewrite: Fix = {
      summary: `Complete ${lockfile} with npm ${semver.major(manager.version)}`,
      kind: 'lockfile',
      apply: (repo) => repo.dependencies.change([]),
    };
    const relax: Fix = { summary: 'Set legacy-peer-deps in .npmrc', kind: 'tooling', apply: ignorePeers };
    // Node 15 brought npm 7, the first to install peers.
    return [...(lockfile && !conflict ? [rewrite] : []), ...(conflict || semver.major(node.from) < 15 ? [relax] : [])];
  },
});

async function ignorePeers(repo: RuleRepo): Promise<void> {
  const text = (await repo.exists('.npmrc')) ? await repo.read('.npmrc') : '';
  if (/^\s*legacy-peer-deps\b/m.test(text)) return;
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  await repo.write('.npmrc', `${text}${/[^\n]$/.test(text) ? newline : ''}legacy-peer-deps=true${newline}`);
  const docker = repo.files.find((file) => /(^|\/)Dockerfile[^/]*$/.test(file));
  const message = 'An image that installs before it copies .npmrc will not build.';
  if (docker) repo.report({ code: 'npmrc-in-image', file: docker, needsPerson: true, message });
}
