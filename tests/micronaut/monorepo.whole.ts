import { expect } from 'vitest';
import { test } from '../support/story.ts';
import { shopOf } from './shop.ts';

const HOUR_MS = 3600_000;

test('the monorepo moves to Micronaut 4 one module at a time, and each of its faults is caught', {
  timeout: HOUR_MS,
}, async ({ user }) => {
  const shop = await shopOf(user);
  await user.write({
    'shop.ts': `import { micronaut4 } from 'drover/recipes';
      export default micronaut4({ atOnce: 1 });`,
  });
  const reports: Record<string, string> = {};
  for (;;) {
    await user.drover('run', 'shop.ts', '--auto-merge', shop.path);
    const asking = (await user.rows()).find(({ status }) => status === 'review');
    if (!asking) break;
    reports[asking.branch.replace(/.*--/, '')] = (await user.drover('show', String(asking.id))).stdout;
    await user.drover('approve', String(asking.id));
  }

  const { stdout: status } = await user.drover('status');
  expect(status).toMatch(/^7 merged$/m);
  // Nothing merged that a person had not approved.
  expect(Object.keys(reports)).toHaveLength(7);
  expect((await shop.subjects()).reverse().map((subject) => subject.replace(' to Micronaut 4.10.8', ''))).toEqual([
    ...['Start', 'Prepare for Micronaut 4', 'Upgrade libs/money', 'Upgrade services/catalog'],
    ...['Upgrade services/invoices', 'Upgrade services/notifications', 'Upgrade services/shipping'],
    'Delete the copies for Micronaut 3',
  ]);
  expect(await shop.git('ls-files')).not.toContain('micronaut-3');
  expect(await shop.read('pom.xml')).toContain('io.micronaut.platform');

  const skills = {
    catalog: undefined,
    invoices: 'micronaut-serialization',
    notifications: 'micronaut-wiring',
    shipping: 'silent-tests',
  };
  for (const [service, skill] of Object.entries(skills)) {
    expect(reports[`services-${service}`]).toMatch(/boot .* passes\n +behaviour .* passes/);
    // A rule is tried only on a gate that regresses.
    const message = await shop.git('log', '--format=%B', `--grep=^Upgrade services/${service}`);
    expect(/Drover-Fix: (\S+)/.exec(message)?.[1]).toBe(skill);
  }
});
