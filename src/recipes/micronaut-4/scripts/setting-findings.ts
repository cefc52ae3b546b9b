import type { Finding } from 'drover';
import { jvm } from 'drover/toolkit';
import type { Module } from './modules.ts';
import { isSettings, RENAMED_KEYS } from './settings.ts';
import { unlessBroken, type Work } from './work.ts';

const REMOVED =
  /^(micronaut\.serde\.write-dates-as-timestamps|datasources\.[^.]+\.transaction-per-operation|jpa\.[^.]+\.entity-scan\.classpath)$/;
const ORIGINS = /^micronaut\.server\.cors\.configurations\.[^.]+\.allowed-origins(\[\d+\])?$/;
const CLOUD = /-(cloud|ec2|gcp|azure|oraclecloud|digitalocean|ibm)\.\w+$/;
/** Where keys are also written: in `@Property`, and as the variables of a deployment. */
const MAY_SET_KEYS = /\.(java|kts?|groovy|gradle|ya?ml|properties|toml|json|conf|env|sh|tf)$|Dockerfile/;
const OLD_KEYS = RENAMED_KEYS.map(([from, to]) => ({
  pattern: new RegExp(`(?<![a-z][._])${from.replace(/[.-]/g, '[._-]?').replace('*', '[\\w-]+')}(?![a-z])`, 'gi'),
  to,
}));

export async function reportSettings(work: Work, modules: readonly Module[]): Promise<void> {
  for (const { kind, files } of modules.filter((module) => module.kind !== 'other')) {
    for (const file of files.filter((one) => MAY_SET_KEYS.test(one))) {
      const text = await work.peek(file);
      const old = OLD_KEYS.flatMap(({ pattern, to }) =>
        [...text.matchAll(pattern)].map((match) => ({ key: match[0], index: match.index, to })),
      );
      for (const { key, index, to } of old) {
        if (/^\s*(#|\/\/|\*)/.test(text.slice(jvm.lineStart(text, index), index))) continue;
        const message = `Micronaut 4 ignores ${key}. It is now ${to}.`;
        await work.report(file, index, { code: 'old-key', message, needsPerson: true });
      }
      if (kind !== 'micronaut' || !isSettings(file)) continue;
      for (const setting of unlessBroken(() => jvm.settingsIn(file, text)) ?? []) {
        const finding = findingOf(setting);
        if (finding) work.repo.report({ ...finding, file, line: setting.line, needsPerson: true });
      }
      if (!CLOUD.test(file)) continue;
      const message =
        'Micronaut 4 no longer detects the cloud, so this file loads only if MICRONAUT_ENVIRONMENTS names it or MICRONAUT_ENV_CLOUD_DEDUCTION is true.';
      await work.report(file, 0, { code: 'cloud-not-detected', message, needsPerson: true });
    }
  }
}

function findingOf({ key, value }: jvm.Setting): Finding | undefined {
  if (REMOVED.test(key)) return { code: 'key-removed', message: `Micronaut 4 has no ${key}, and ignores it.` };
  const isPattern = [value].flat().some((origin) => origin !== '*' && /[\\^*+?(|]|\$$/.test(String(origin)));
  if (!ORIGINS.test(key) || !isPattern) return undefined;
  return {
    code: 'origins-not-patterns',
    message: 'allowed-origins is now compared literally. Put a pattern in allowed-origins-regex.',
  };
}
