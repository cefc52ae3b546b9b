import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { program } from '../src/cli/program.ts';

const documentsOf = (file: string) =>
  parseAllDocuments(readFileSync(new URL(`../deploy/${file}`, import.meta.url), 'utf8'), { merge: true }).map(
    (document) => document.toJS(),
  );
const podsOf = (file: string) =>
  documentsOf(`kubernetes/${file}`).flatMap(({ kind, spec }) => (kind === 'Deployment' ? spec.template.spec : []));

/** As the command line reads them, with nothing run. */
function flagsOf(args: string[]) {
  const drover = program();
  const command = drover.commands.find((each) => each.name() === args[0]).action(() => {});
  command.parse(args.slice(1), { from: 'user' });
  return command.opts();
}

test("the workers' pods are as hardened as the one that a real API server admits, and outlast a drain", () => {
  const guards = ({ securityContext, enableServiceLinks, serviceAccountName, containers }) => [
    { securityContext, enableServiceLinks, serviceAccountName },
    containers.map((container) => [container.securityContext, flagsOf(container.args).sandbox]),
  ];
  const [[alone], [server, worker]] = [podsOf('server.yaml'), podsOf('workers.yaml')];
  expect([guards(server), guards(worker)]).toEqual([guards(alone), guards(alone)]);
  expect(flagsOf(server.containers[0].args).workers).toBe(true);
  expect(worker.terminationGracePeriodSeconds).toBeGreaterThan(flagsOf(worker.containers[0].args).drainSeconds);
});

test("Compose's server leaves its rows to workers, which outlast a drain", () => {
  const [{ services }] = documentsOf('compose.workers.yaml');
  const [server, worker] = [services.drover, services.worker].map(({ command }) =>
    flagsOf(command.split(' ').filter((word) => !word.startsWith('$'))),
  );
  expect([server, worker]).toMatchObject([{ workers: true, sandbox: 'bubblewrap' }, { sandbox: 'bubblewrap' }]);
  expect(Number.parseInt(services.worker.stop_grace_period, 10)).toBeGreaterThan(worker.drainSeconds);
});
