import type { Manner } from './manner.ts';

export const OPENFEATURE = { '@openfeature/core': '^1.9.0', '@openfeature/web-sdk': '^1.6.0' };
export const FLAGS_MODULE = 'extraction-flags';

const SETTING = /(isOn\(\s*(['"])([\w.-]+)\2,\s*)(\d+)(?=,?\s*\))/;

export const isFlagsModule = (path: string): boolean => /(^|\/)extraction-flags(\.d)?\.[cm]?[jt]s$/.test(path);

interface Setting {
  flag: string;
  percent: number;
}

export function settingIn(text: string): Setting | undefined {
  const [, , , flag, percent] = SETTING.exec(text) ?? [];
  return flag ? { flag, percent: Number(percent) } : undefined;
}

export const withPercent = (text: string, percent: number): string => text.replace(SETTING, `$1${percent}`);

/** Each flag has a file of its own, so that no two rows change one. */
export function flagFile(manner: Manner, flag: string, flagsModule: string, isModule: boolean): string {
  const [from, call] = [manner.string(flagsModule), `isOn(${manner.string(flag)}, 0);`];
  return manner.file(
    isModule ? `import { isOn } from ${from};` : `const { isOn } = require(${from});`,
    '',
    '// The percentage of users who get the new implementation, unless an OpenFeature provider knows the flag.',
    isModule ? `export const isMoved = /* @__PURE__ */ ${call}` : `exports.isMoved = ${call}`,
  );
}

export function flagsModule(manner: Manner, { isModule, typed }: { isModule: boolean; typed: boolean }): string {
  const sdk = manner.string('@openfeature/web-sdk');
  const as = (type: string): string => (typed ? `: ${type}` : '');
  return manner.file(
    '// The flags of files that are moving into packages. Each is read once, when its file loads.',
    isModule ? `import { OpenFeature } from ${sdk};` : `const { OpenFeature } = require(${sdk});`,
    '',
    `function bucketOf(flag${as('string')})${as('number')} {`,
    '  const { targetingKey } = OpenFeature.getContext();',
    '  // With no targeting key, each load is a sample of its own.',
    '  if (!targetingKey) return Math.random() * 100;',
    '  const text = flag + targetingKey;',
    '  let hash = 2166136261;',
    '  for (let at = 0; at < text.length; at += 1) {',
    '    hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);',
    '  }',
    '  return (hash >>> 0) % 100;',
    '}',
    '',
    `${isModule ? 'export ' : ''}function isOn(flag${as('string')}, percent${as('number')})${as('boolean')} {`,
    '  const byFile = percent >= 100 || (percent > 0 && bucketOf(flag) < percent);',
    '  return OpenFeature.getClient().getBooleanValue(flag, byFile);',
    '}',
    ...(isModule ? [] : ['', 'exports.isOn = isOn;']),
  );
}
