import { majorOfCodename } from '../dialects/codenames.ts';
import { isNodeVariable } from '../dialects/named.ts';
import { manual, unfollowed } from '../moves.ts';
import type { Format, Pin } from '../pin.ts';
import { groupSpan } from '../splice.ts';
import { blankComments } from '../syntax/lines.ts';

/** The first group of each is a major or a codename. */
const IN_COMMANDS: readonly RegExp[] = [
  /nodesource\.com\/(?:setup|node|pub)_(\d+)/dg,
  /nodejs\.org\/(?:dist|download\/release)\/(?:latest-)?v(\d+)/dg,
  /\b(?:nvm|fnm|nvs|nodenv) +(?:install|use|exec|run|add|global|alias +default|default) +(?:--lts=|--?[\w-]+ +){0,3}["']?(?:v|lts\/)?(\d+|[a-z]+)\b/dg,
  /(?:^|[;&|] *|(?:sudo|RUN|run:|-) +)n +v?(\d\d)\b/dgm,
  /\b(?:asdf +\w+ +nodejs|pnpm +env +use(?: +-[\w-]+)?|Install-Product +node) +(\d+)/dg,
  /(?<![\w/@.-])node(?:js)?@[v^~]?(\d+)(?![\da-z]|(?:\.\d+){3})/dg,
  /\b(?:install|add|enable) .{0,200}?(?<![\w/@-])nodejs(?:[:=~-]{1,2})?(\d\d)\b/dg,
  /(?:(?<![\w/.:@$-])|(?<=library\/|cimg\/))node:(\d\d)(?![\d/:])/dg,
  /\b(?:NODE(?:JS)?_(?:VERSION|MAJOR)) *(?::-|[:?]?=) *["']?v?(\d\d)\b/dg,
  /\bnodejs(\d{1,2})\.x\b/dg,
  /--runtime[= ]["']?nodejs(\d+)/dg,
  /\bNODE\|(\d\d)\b/dgi,
  /\bnode_version *= *"~?(\d\d)\b/dg,
];

const IN_CODE: readonly RegExp[] = [
  /\bRuntime\.(?:NODEJS_|NodeJS)(\d+)(?:_X|dX|_\d+)\b/dg,
  /\bruntime["']?[ \t]*[:=][ \t]*["'`]nodejs(\d+)[.x]*["'`]?/dgi,
];

const INSTALLS_VARIABLE =
  /(?:nodesource\.com\/(?:setup|node)_|nodejs\.org\/dist\/v?|\b(?:nvm|fnm) +(?:install|use) +["']?v?)\$\{?([a-z_]\w*)\}?/dgi;

/** Pins inside commands. What else a command assumes of the old Node cannot be told, so they are only reported. */
export function commandPins(text: string): Pin[] {
  return [...sightings(text, IN_COMMANDS), ...unknownVariables(text)];
}

/** Every format's text is searched for commands. These files hold nothing else. */
export const scripts: Format = {
  globs: [
    '**/*.{sh,bash,ps1,mk,bicep}',
    '**/{Makefile,GNUmakefile,Jenkinsfile,Vagrantfile,Procfile,Earthfile,justfile}',
  ],
  mentions: /node|nvm|fnm/i,
  read: () => [],
};

/** Infrastructure as code: CDK, Pulumi, SST and their kind. */
export const sourceCode: Format = {
  globs: ['**/*.{js,cjs,mjs,ts,cts,mts,py}'],
  mentions: /Runtime\.(?:NODEJS_|NodeJS)\d|runtime["']?[ \t]*[:=][ \t]*["'`]nodejs\d/i,
  read: ({ path, text }) => (isTestOrBuilt(path) ? [] : sightings(text, IN_CODE)),
};

export function isTestOrBuilt(path: string): boolean {
  return /(?:^|\/)(?:tests?|__tests__|spec|dist)\/|\.(?:test|spec|d|min)\.\w+$/.test(path);
}

/** A variable named for Node is a pin where it is set. Of any other, nothing is known. */
function unknownVariables(text: string): Pin[] {
  if (/\.nvmrc|\.node-version/.test(text)) return [];
  return Array.from(blankComments(text).matchAll(INSTALLS_VARIABLE))
    .filter((match) => !isNodeVariable(groupSpan(match).text.replace(/^TRAVIS_/, '')))
    .map((match) => ({ ...unfollowed(match[0]), at: groupSpan(match).start, role: 'other', covers: [] }));
}

function sightings(text: string, patterns: readonly RegExp[]): Pin[] {
  const code = blankComments(text);
  return patterns.flatMap((pattern) =>
    Array.from(code.matchAll(pattern)).flatMap((match): Pin[] => {
      const found = groupSpan(match);
      const major = /^\d/.test(found.text) ? Number(found.text) : majorOfCodename(found.text);
      if (major === undefined) return [];
      return [{ ...manual(match[0], major), at: found.start, role: 'other', covers: [found] }];
    }),
  );
}
