import { namedLiteral } from '../dialects/named.ts';
import { functionRuntime } from '../dialects/runtime.ts';
import { version } from '../dialects/version.ts';
import type { Dialect, Format, Pin, Role } from '../pin.ts';
import { pinsAt } from '../place.ts';
import { slice } from '../splice.ts';
import { tomlValues } from '../syntax/toml.ts';

/** mise and its old name rtx. Of several versions, the first is the one that runs. */
export const mise: Format = {
  globs: ['**/{.mise,mise,.rtx}{,.*}.toml', '**/{.mise,mise}/config{,.*}.toml', '**/{.mise,mise}/conf.d/*.toml'],
  mentions: /node/i,
  read: ({ text }) =>
    tomlPins(text, /^tools\/(?:core:)?node(?:js)?(?:\/0)?(?:\/version)?$|^(?:env|vars)\/NODE_VERSION$/i, 'developer'),
};

export const proto: Format = {
  globs: ['**/.prototools', '**/.prototools.*'],
  mentions: /node/,
  read: ({ text }) => tomlPins(text, /^node$/, 'developer'),
};

export const netlify: Format = {
  globs: ['**/netlify.toml'],
  mentions: /node/i,
  read: ({ text }) => [
    ...tomlPins(text, /environment\/NODE_VERSION$/, 'runtime'),
    ...tomlPins(text, /environment\/AWS_LAMBDA_JS_RUNTIME$/, 'runtime', functionRuntime),
  ],
};

export const fly: Format = {
  globs: ['**/fly{,.*}.toml'],
  mentions: /NODE_VERSION/,
  read: ({ text }) => tomlPins(text, /^build\/args\/NODE_VERSION$/, 'runtime', namedLiteral),
};

function tomlPins(text: string, path: RegExp, role: Role, dialect: Dialect = version): Pin[] {
  return tomlValues(text, path).flatMap((value) => {
    const prefix = /^(?:prefix|latest):/.exec(value.text)?.[0] ?? '';
    return pinsAt(slice(value, prefix.length), dialect, role);
  });
}
