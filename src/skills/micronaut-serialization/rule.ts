import { defineRule, type RuleRepo } from 'drover';
import { jvm } from 'drover/toolkit';
import { fixOf, isSource, type Module, micronautModules } from '../micronaut-modules.ts';

interface Form {
  shape: 'integer' | 'decimal';
  unit: 'milliseconds' | 'seconds';
}

const DIFFERENCE = /^[A-Z]+ (\/[^\s/?:]*)\S*: body.{0,120} was (-?\d[\d.]*), and is now "(\d{4}-\d\d-\d\d[^"]*)"$/gm;
const SETTINGS = /^src\/main\/resources\/application\.(ya?ml|properties)$/;
const [SHAPE, UNIT] = ['micronaut.serde.time-write-shape', 'micronaut.serde.numeric-time-unit'];
const MILLISECONDS: Form = { shape: 'integer', unit: 'milliseconds' };
const SECONDS: Form = { shape: 'decimal', unit: 'seconds' };
const DAY_MS = 86_400_000;

export default defineRule({
  async fixes(repo, { output }) {
    const changes = [...output.matchAll(DIFFERENCE)].flatMap(([, route = '', was = '', now = '']) => {
      const form = formOf(was, now);
      return form ? [{ route, form }] : [];
    });
    const form = changes[0]?.form;
    // The settings are for all of a service's dates, so they cannot restore two forms.
    if (!form || changes.some((change) => change.form !== form)) return [];

    const modules = (await micronautModules(repo)).filter(({ build }) => /micronaut[-.]serde[-.]/.test(build));
    const edits = new Map<string, string>();
    for (const module of modules) {
      const file = module.files.find((one) =>
        SETTINGS.test(module.dir === '.' ? one : one.slice(module.dir.length + 1)),
      );
      if (!file || (modules.length > 1 && !(await serves(repo, module, changes)))) continue;
      const text = await repo.read(file);
      if (jvm.settingsIn(file, text).some(({ key }) => key === SHAPE || key === UNIT)) continue;
      edits.set(file, jvm.setSetting(file, jvm.setSetting(file, text, SHAPE, form.shape), UNIT, form.unit));
    }
    return fixOf('behaviour', `Write dates as ${form.unit} since 1970, as before`, edits);
  },
});

/** The form in which the old number is the new date, give or take the time between the two runs. */
function formOf(was: string, now: string): Form | undefined {
  const time = Date.parse(now.replace(/\[.*/, ''));
  // A day is written as days since 1970. Micronaut Serialization 1 did so, and Jackson wrote a list.
  if (!now.includes('T')) return Number(was) * DAY_MS === time ? MILLISECONDS : undefined;
  // No setting makes a number of a time with no offset.
  if (!/T.*(Z|[+-]\d\d:\d\d)/.test(now)) return undefined;
  const isDecimal = was.includes('.');
  if (!(Math.abs(Number(was) * (isDecimal ? 1000 : 1) - time) < 30 * DAY_MS)) return undefined;
  return isDecimal ? SECONDS : MILLISECONDS;
}

async function serves(repo: RuleRepo, { files }: Module, changes: readonly { route: string }[]): Promise<boolean> {
  for (const file of files.filter((one) => isSource(one) && !one.includes('src/test/'))) {
    const text = new TextDecoder().decode(await repo.readBytes(file));
    const names = ({ route }: { route: string }): boolean => [...'"/{'].some((end) => text.includes(`"${route}${end}`));
    if (text.includes('@Controller') && changes.some(names)) return true;
  }
  return false;
}
