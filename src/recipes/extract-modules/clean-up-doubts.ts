import type { Finding } from 'drover';
import { DroverError } from 'drover/toolkit';
import { settingIn, withPercent } from './flags.ts';
import type { Monolith, Package } from './monolith.ts';
import { specifierOf, subpathOf } from './parcel.ts';
import { isWithin } from './paths.ts';
import { statementsOf } from './same-program.ts';
import { findSwitch, originalAt, textsOf } from './switch.ts';

const PERSON = { risk: 4, needsPerson: true } as const;

/** A hotfix in a switch would be deleted with it. Layout and order are the formatter's, and make no difference. */
export async function editsToSwitches(monolith: Monolith, files: readonly string[], home: Package): Promise<Finding[]> {
  const { repo, tracked, settings } = monolith;
  const legacies = files.flatMap((file) => findSwitch(monolith, file)?.legacy ?? []);
  const findings: Finding[] = [];
  async function foreignIn(path: string, written: string): Promise<string | undefined> {
    const expected = statementsOf({ path, text: written });
    return statementsOf({ path, text: await repo.read(path) }).find((statement) => !expected.includes(statement));
  }

  for (const file of files) {
    const [found, moved] = [findSwitch(monolith, file), specifierOf(home.name, subpathOf(monolith, file))];
    if (!found) {
      const from = JSON.stringify(moved);
      const stubs = `export * from ${from}; export { default } from ${from}; import ${from}; module.exports = require(${from});`;
      if (tracked.has(file) && !(await foreignIn(file, stubs))) continue;
      throw new DroverError(
        'switch-missing',
        `${file} is not as its extraction left it.`,
        'Clean it up by hand, then: drover skip {row}',
      );
    }
    const { flag = '', percent = 0 } = settingIn(await repo.read(found.flagFile)) ?? {};
    if (percent !== 100 && !settings.release.setFlag) {
      throw new DroverError(
        'flag-lowered',
        `${found.flagFile} is no longer at 100%.`,
        'Raise it again, or leave the switch with: drover skip {row}',
      );
    }
    const texts = textsOf(monolith, await originalAt(monolith, found.legacy, legacies), file, found, flag, moved);
    const parts = [
      [found.index, texts.index],
      [file, texts.stub],
      ...(file === files[0] ? [[found.flagFile, withPercent(texts.flag, percent)]] : []),
    ];
    for (const [path = '', written = ''] of parts.filter(([each]) => tracked.has(each ?? ''))) {
      const foreign = await foreignIn(path, written);
      if (foreign)
        findings.push({
          code: 'switch-edited',
          file: path,
          message: `Somebody has added what would now be deleted: ${foreign.slice(0, 200)}`,
          ...PERSON,
        });
    }
  }
  return findings;
}

export function untracedImports({ found, source, isExcluded }: Monolith): Finding[] {
  return found.untraced
    .filter(({ path }) => isWithin(source, path) && !isExcluded(path))
    .slice(0, 3)
    .map(({ path, text }) => ({
      code: 'import-untraced',
      file: path,
      ...PERSON,
      message: `${text} could load what is deleted. If it cannot, name this file in \`exclude\`.`,
    }));
}
