import { shellWord } from '../../../model/shell-word.ts';
import { iniLines } from '../syntax/ini-values.ts';
import { listAt, type Table, tableAt, textsAt } from '../syntax/toml-values.ts';

/** tox's base environment as shell commands. Lines for some environments only, such as `py38: mock`, are left out. */
export function toxIni(text: string): string[] {
  const lines = iniLines(text).filter((line) => line.section === 'testenv' && !/^[\w!,{}.-]+:\s/.test(line.text));
  const values = (...keys: string[]): string[] =>
    lines.filter(({ key }) => keys.includes(key)).map((line) => line.text);
  const settings = values('setenv', 'set_env').map((line) => line.replace(/\s*=\s*/, '='));
  const commands = values('commands').join('\n').replace(/\\\n/g, ' ').split('\n');
  return toxLines(values, settings, values('changedir', 'change_dir').length > 0 ? [] : commands);
}

/** A placeholder such as `{posargs}` may be filled with nothing, which quotes would make an argument. */
const toxWord = (word: string): string => (/^[\w./=:{}-]+$/.test(word) ? word : shellWord(word));

export function toxToml(tox: Table): string[] {
  const base = tableAt(tox, 'env_run_base');
  const words = (command: unknown): string[] =>
    listAt(command).flatMap((word) => [...textsAt(word), ...textsAt(word, 'default')]);
  const settings = Object.entries(tableAt(base, 'set_env')).map(([name, value]) => `${name}=${value}`);
  return toxLines(
    (key) => textsAt(base, key),
    settings,
    listAt(base, 'commands').map((command) => words(command).map(toxWord).join(' ')),
  );
}

function toxLines(values: (key: string) => string[], settings: string[], commands: string[]): string[] {
  const names = (key: string): string[] => values(key).flatMap((line) => line.split(/[\s,]+/));
  const prefix = settings.map(filled).filter((setting) => /^\w+=[\w./:,-]*$/.test(setting));
  return [
    ...values('deps').map((line) => `pip install ${line.startsWith('-') ? line : `'${line.replaceAll("'", '"')}'`}`),
    ...names('extras').map((extra) => `pip install .[${extra}]`),
    ...names('dependency_groups').map((group) => `pip install --group ${group}`),
    ...commands.map((command) => [...prefix, command].join(' ')),
  ].map(filled);
}

const filled = (line: string): string =>
  line
    .replace(/\{(toxinidir|tox_root)\}/g, '.')
    .replace(/\{env_?python\}/g, 'python')
    // pytest empties that folder, which runs side by side must not share.
    .replace(/ --basetemp[= ]\S+/, '')
    .replace(/\{posargs(?::([^{}]*))?\}|(?<=\s)\[\]/g, '$1');
