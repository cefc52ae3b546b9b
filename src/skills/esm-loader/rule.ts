import { defineRule, type Fix, type RepoReader } from 'drover';
import { getJson, matchingLines, type Script, scriptsIn, scriptsOfGates, writeScripts } from 'drover/toolkit';
import semver from 'semver';

const LOADS =
  /(?:-r|--require)['",= ]+esm(?![\w./-])|require\(['"]esm['"]\)|require['"]?:[\s[]*['"]?esm(?![\w./-])|^\s*(?:- |['"])esm['"]?,?\s*$/g;
const PRELOAD = / (?:-r|--require)[ =]esm(?=\s|$)/g;
const TAP = /(?<=(?:^|[\s/])tap)(?=\s|$)(?![^&|;]*--no-esm)/g;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*'"]|export\s+[\w{*])/g;

export default defineRule({
  async inspect(repo, { node, files }) {
    if (semver.major(node.from) >= 22 || (await usesFork(repo))) return [];
    const message = 'This loads the `esm` package, whose later releases crash from Node 22 on.';
    const uses = await matchingLines(repo, files, LOADS);
    return uses.map(({ file, line }) => ({ code: 'esm-loader', file, line, message, needsPerson: true }));
  },

  async fixes(repo, { gates }) {
    const all = await scriptsIn(repo, await repo.dependencies.manifests());
    const judged = await scriptsOfGates(repo, gates);
    const code = repo.files.filter((file) => file.endsWith('.js'));
    // A script that no gate runs can lose the loader only where nothing could have needed it.
    const scripts = (await matchingLines(repo, code, MODULE_SYNTAX)).length > 0 ? judged : all;
    const oldTap = gates.length > 0 && (await hasOldTap(repo));
    return [
      ...edit('Run tap with --no-esm', oldTap ? scripts : [], TAP, ' --no-esm'),
      ...edit('Stop preloading esm', scripts, PRELOAD, ''),
    ];
  },
});

function edit(summary: string, scripts: readonly Script[], pattern: RegExp, text: string): Fix[] {
  const edited = scripts.flatMap((script) => {
    const command = script.command.replace(pattern, text);
    return command === script.command ? [] : { ...script, command };
  });
  return edited.length > 0 ? [{ summary, kind: 'tooling', apply: (repo) => writeScripts(repo, edited) }] : [];
}

async function rangesOf(repo: RepoReader, name: string): Promise<string[]> {
  const ranges: unknown[] = [];
  for (const file of repo.files.filter((path) => /(^|\/)package\.json$/.test(path))) {
    const text = await repo.read(file).catch(() => '');
    ranges.push(getJson(text, ['dependencies', name]), getJson(text, ['devDependencies', name]));
  }
  return ranges.filter((range) => typeof range === 'string');
}

/** Forks that run on newer Nodes are installed under the same name. */
async function usesFork(repo: RepoReader): Promise<boolean> {
  const ranges = await rangesOf(repo, 'esm');
  return ranges.length > 0 && ranges.every((range) => !semver.validRange(range));
}

async function hasOldTap(repo: RepoReader): Promise<boolean> {
  return (await rangesOf(repo, 'tap')).some((range) => semver.validRange(range) && semver.intersects(range, '12 - 14'));
}
