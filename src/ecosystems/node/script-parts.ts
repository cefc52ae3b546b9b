export type Scripts = Readonly<Record<string, string>>;

/** One command of a script, and the script that holds it. */
export interface ScriptPart {
  command: string;
  script: string;
}

const MAX_DEPTH = 8;
const MAX_PARTS = 50;
const QUOTED = /'[^']*'|"(?:\\.|[^"\\])*"|\\./g;
/** Beyond a plain `&&` chain, or with a command that changes the shell, a part means nothing by itself. */
const ENTANGLED = /\|\||[;()`\n]|(?<![&>])&(?![&>])|(^|\s)#/;
const CHANGES_SHELL =
  /^(cd|pushd|popd|export|source|set|unset|shopt|alias|eval|exec|exit|trap|ulimit|umask|\.)(\s|$)|^(\w+=\S*(\s+|$))+$/;
const RUNS_SCRIPT = /^(?:npm|pnpm|yarn)((?:\s+(?:-s|--silent|run|run-script))*)\s+([\w:.-]+)(?:\s+(?:-s|--silent))?$/;
/** Without `run`, these are the manager's own commands, even where a script has that name. */
const OWN_COMMAND =
  /^npm\s+(?!(-\S+\s+)*(test|start|stop|restart)(\s|$))|\s(audit|install|outdated|publish|pack)(\s|$)/;
const RUNS_SEVERAL = /^(?:npm-run-all|run-s)(?:\s+(?:--silent|-s))?((?:\s+\w[\w:.-]*)+)$/;

/** The commands that running a script comes to, in order, with its hooks and the scripts that it calls. */
export function partsOf(name: string, scripts: Scripts, runsHooks: boolean): ScriptPart[] {
  let budget = MAX_PARTS;
  const expand = (script: string, depth: number): ScriptPart[] =>
    (runsHooks ? [`pre${script}`, script, `post${script}`] : [script]).flatMap((own) =>
      chainOf(scripts[own] ?? '').flatMap((command) => {
        const called = depth < MAX_DEPTH && budget-- > 0 ? scriptsCalledBy(command, scripts) : [];
        return called.length > 0 ? called.flatMap((next) => expand(next, depth + 1)) : [{ command, script: own }];
      }),
    );
  return expand(name, 0);
}

function chainOf(script: string): string[] {
  const unquoted = script.replace(QUOTED, (quoted) => '_'.repeat(quoted.length));
  if (ENTANGLED.test(unquoted)) return [script.trim()];
  const commands = [...unquoted.matchAll(/(?:(?!&&).)+|&&/g)].filter(([text]) => text !== '&&');
  if (commands.some(([text]) => CHANGES_SHELL.test(text.trim()))) return [script.trim()];
  return commands.map(({ 0: text, index }) => script.slice(index, index + text.length).trim()).filter(Boolean);
}

function scriptsCalledBy(command: string, scripts: Scripts): string[] {
  const [, flags = '', single] = RUNS_SCRIPT.exec(command) ?? [];
  const isScript = single && (flags.includes('run') || !OWN_COMMAND.test(command));
  const names = isScript ? [single] : (RUNS_SEVERAL.exec(command)?.[1]?.trim().split(/\s+/) ?? []);
  return names.every((name) => Object.hasOwn(scripts, name)) ? names : [];
}
