import { posix } from 'node:path';
import { parse } from 'yaml';
import type { Checkout } from '../../../workspace/checkout.ts';
import { readManifest } from '../manifests/manifest-text.ts';
import type { Member } from '../manifests/member.ts';
import { listAt, parseToml, tableAt, textAt, textsAt } from '../syntax/toml-values.ts';
import { toxIni, toxToml } from './tox.ts';

/** The commands of one CI job, tox environment or task, which run in the project's folder. */
interface Script {
  lines: string[];
  /** The versions of Python that it names. */
  pythons: string[];
}

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const MAX_WORKFLOWS = 50;

/** Those that are most particular to testing come first. */
export async function readScripts(checkout: Pick<Checkout, 'dir' | 'files'>, { dir, toml }: Member): Promise<Script[]> {
  const read = async (file: string): Promise<string> => (await readManifest(checkout.dir, file).catch(() => '')) ?? '';
  const own = (name: string): Promise<string> => read(posix.join(dir, name));
  const workflows = checkout.files.filter((file) => WORKFLOW.test(file)).slice(0, MAX_WORKFLOWS);
  const isMain = (file: string): number => Number(/\/(tests?|ci|main|build|python[\w-]*)\.ya?ml$/i.test(file));
  const jobs = await Promise.all(workflows.sort((a, b) => isMain(b) - isMain(a)).map(read));
  const tasks = [
    toxIni((await own('tox.ini')) || (textAt(toml, 'tool', 'tox', 'legacy_tox_ini') ?? '')),
    toxToml(tableAt(toml, 'tool', 'tox')),
    toxToml(
      await own('tox.toml')
        .then((text) => parseToml(text, 'tox.toml'))
        .catch(() => ({})),
    ),
  ];
  const others = [
    makeTarget(await own('Makefile')),
    ...[
      ['poe', 'tasks'],
      ['pdm', 'scripts'],
      ['taskipy', 'tasks'],
    ].map((path) => [...textsAt(toml, 'tool', ...path, 'test'), ...textsAt(toml, 'tool', ...path, 'test', 'cmd')]),
  ];
  const plain = (lines: string[]): Script => ({ lines: lines.flatMap(commandsIn), pythons: [] });
  return [
    ...tasks.map(plain),
    ...jobs.flatMap((text) => githubJobs(parseYaml(text), dir)),
    ...(dir === '.' ? otherJobs(parseYaml(await read('.gitlab-ci.yml')), parseYaml(await read('.travis.yml'))) : []),
    ...others.map(plain),
  ];
}

function parseYaml(text: string): unknown {
  try {
    // Under the usual schema, Python 3.10 is the number 3.1.
    return parse(text, { schema: 'failsafe', logLevel: 'silent' });
  } catch {
    return undefined;
  }
}

const commandsIn = (text: string): string[] =>
  text
    .replace(/\\\r?\n\s*/g, ' ')
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => /^[^#]/.test(line));

const pythonsIn = (values: readonly string[]): string[] => values.flatMap((value) => /^3\.\d+/.exec(value) ?? []);

function githubJobs(workflow: unknown, dir: string): Script[] {
  return Object.values(tableAt(workflow, 'jobs')).map((job) => {
    const usual = [job, workflow].map((scope) => textAt(scope, 'defaults', 'run', 'working-directory')).find(Boolean);
    const steps = listAt(job, 'steps');
    const isHere = (step: unknown): boolean =>
      posix.relative(textAt(step, 'working-directory') ?? usual ?? '.', dir) === '';
    const settings = [
      tableAt(job, 'strategy', 'matrix'),
      ...listAt(job, 'strategy', 'matrix', 'include'),
      ...steps.map((step) => tableAt(step, 'with')),
    ];
    return {
      lines: steps
        .filter(isHere)
        .flatMap((step) =>
          commandsIn(textAt(step, 'run') ?? '').map((line) => settingsOf([step, job, workflow]) + line),
        ),
      pythons: pythonsIn(
        settings.flatMap((table) => [...textsAt(table, 'python-version'), ...textsAt(table, 'python')]),
      ),
    };
  });
}

/** Without these, many a project's tests cannot even be imported. */
function settingsOf(scopes: readonly unknown[]): string {
  const value = (name: string): string => scopes.map((scope) => textAt(scope, 'env', name)).find(Boolean) ?? '';
  return ['DJANGO_SETTINGS_MODULE', 'PYTHONPATH']
    .map((name) => (/^[\w./:-]+$/.test(value(name)) ? `${name}=${value(name)} ` : ''))
    .join('');
}

function otherJobs(gitlab: unknown, travis: unknown): Script[] {
  return [...Object.values(tableAt(gitlab)), travis].map((job) => ({
    lines: ['install', 'before_script', 'script'].flatMap((key) => textsAt(job, key)).flatMap(commandsIn),
    pythons: pythonsIn(textsAt(job, 'python')),
  }));
}

function makeTarget(text: string): string[] {
  const recipe = /^tests?\s*:.*\r?\n((?:\t.*(?:\r?\n|$))+)/m.exec(text)?.[1] ?? '';
  return [recipe.replace(/^\t[@-]*/gm, '').replace(/\$[({]PYTHON[)}]/g, 'python')];
}
