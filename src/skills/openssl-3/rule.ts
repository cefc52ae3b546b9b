import { defineRule, type Fix } from 'drover';
import { scriptsOfGates, sourceRule, writeScripts } from 'drover/toolkit';
import semver from 'semver';
import { refusedAlgorithms } from './algorithms.ts';
import { BUNDLER, bundlerUpdate } from './bundlers.ts';

const FLAG = '--openssl-legacy-provider';
const UNSUPPORTED = /ERR_OSSL_EVP_UNSUPPORTED|digital envelope routines::unsupported/;
const PACKAGE = /node_modules\/([\w-]+)\//g;

const { inspect } = sourceRule({
  code: 'openssl-3',
  find: (source, { from }) => (semver.major(from) < 17 ? refusedAlgorithms(source) : []),
});

export default defineRule({
  inspect,

  async fixes(repo, { gates, output }) {
    // With the flag, a program's own use of such an algorithm would pass here and still fail wherever it runs.
    const inBundler = [...output.matchAll(PACKAGE)].some(([, name = '']) => BUNDLER.test(name));
    if (!UNSUPPORTED.test(output) || !inBundler) return [];
    const building = gates.filter(({ kind }) => kind === 'build' || kind === 'boot');
    const scripts = (await scriptsOfGates(repo, building))
      .filter(({ command }) => !command.includes(FLAG))
      .map((script) => ({ ...script, command: withFlag(script.command) }));
    const flagged: Fix = {
      summary: `Run ${scripts.map(({ name }) => name).join(' and ')} with ${FLAG}`,
      kind: 'legacy-flag',
      apply: (fresh) => writeScripts(fresh, scripts),
    };
    return [...(await bundlerUpdate(repo)), ...(scripts.length > 0 ? [flagged] : [])];
  },
});

export function withFlag(command: string): string {
  // It hands its leading arguments to Node, which also works on Windows.
  if (/\breact-scripts (start|build)\b/.test(command))
    return command.replace(/(?<=\breact-scripts )(?=start|build)/g, `${FLAG} `);
  if (/\bNODE_OPTIONS=/.test(command)) {
    return command.replace(/\bNODE_OPTIONS=(?:(["'])(.*?)\1|(\S*))/g, (_, quote = '"', quoted, bare) => {
      return `NODE_OPTIONS=${quote}${quoted ?? bare} ${FLAG}${quote}`;
    });
  }
  if (/[&|;]/.test(command)) return `export NODE_OPTIONS=${FLAG} && ${command}`;
  return command.replace(/^(cross-env )?/, `$1NODE_OPTIONS=${FLAG} `);
}
