import { posix } from 'node:path';
import { getJson, setJson } from './edit-json.ts';
import { partsOf, type Scripts } from './script-parts.ts';

interface Reader {
  files: readonly string[];
  read(path: string): Promise<string>;
}

export interface Script {
  /** The `package.json` that holds it. */
  file: string;
  name: string;
  command: string;
}

/** The scripts of these manifests. */
export async function scriptsIn(repo: Reader, manifests: readonly string[]): Promise<Script[]> {
  const scripts: Script[] = [];
  for (const file of manifests.filter((path) => posix.basename(path) === 'package.json')) {
    for (const [name, command] of Object.entries(getJson(await repo.read(file), ['scripts']) ?? {})) {
      if (typeof command === 'string') scripts.push({ file, name, command });
    }
  }
  return scripts;
}

/** The scripts in which the commands of these gates stand, after following those that only call another. */
export async function scriptsOfGates(
  repo: Reader,
  gates: readonly { name: string; command: string }[],
): Promise<Script[]> {
  const found = new Map<string, Script>();
  for (const gate of gates) {
    const file = posix.join(/ \((.+)\)/.exec(gate.name)?.[1] ?? '.', 'package.json');
    const scripts = repo.files.includes(file) ? await scriptsIn(repo, [file]) : [];
    const byName: Scripts = Object.fromEntries(scripts.map(({ name, command }) => [name, command]));
    const whole = /^(?:npm|pnpm|yarn) run (\S+)$/.exec(gate.command)?.[1];
    const names = whole ? partsOf(whole, byName, true).map(({ script }) => script) : [];
    for (const script of scripts) {
      const runs = whole ? names.includes(script.name) : script.command.includes(gate.command);
      if (runs) found.set(`${file} ${script.name}`, script);
    }
  }
  return [...found.values()];
}

export async function writeScripts(
  repo: Reader & { write(path: string, text: string): Promise<void> },
  scripts: readonly Script[],
): Promise<void> {
  for (const { file, name, command } of scripts) {
    await repo.write(file, setJson(await repo.read(file), ['scripts', name], command));
  }
}
