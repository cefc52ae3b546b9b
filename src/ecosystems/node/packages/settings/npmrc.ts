import { randomBytes } from 'node:crypto';
import ini from 'ini';
import type { Settings } from './formats.ts';

/** Keeps secrets off the disk: a file gets a placeholder, under a name that no repository can know. */
export interface Secrets {
  placeholderFor(secret: string): string;
  env: Record<string, string>;
}

export function secrets(): Secrets {
  const env: Record<string, string> = {};
  return {
    env,
    placeholderFor(secret) {
      const name = `DROVER_${randomBytes(12).toString('hex').toUpperCase()}`;
      env[name] = secret;
      return `\${${name}}`;
    },
  };
}

export function renderNpmrc(settings: Settings, { placeholderFor }: Secrets): string {
  const isSecret = (key: string, value: string): boolean =>
    /(:_authToken|:_auth|:_password|^key)$/.test(key) || (key.endsWith('proxy') && value.includes('@'));
  const lines = Object.entries(settings).flatMap(([key, value]) =>
    Array.isArray(value)
      ? value.map((item) => `${key}[]=${ini.safe(item)}`)
      : [`${key}=${isSecret(key, value) ? placeholderFor(value) : ini.safe(value)}`],
  );
  return `${lines.join('\n')}\n`;
}

export function redact(output: string, values: readonly string[]): string {
  return values.filter((value) => value.length >= 6).reduce((text, value) => text.replaceAll(value, '***'), output);
}
