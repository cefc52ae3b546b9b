import { COMMAND_KINDS, type CommandKind, type GateKind } from '../../model/evidence.ts';
import type { Gate } from '../ecosystem.ts';
import { dependenciesOf, type Member } from './packages/manifest.ts';
import { partsOf, type ScriptPart } from './script-parts.ts';

/** For each kind, the first of these scripts that a package has. */
const SCRIPT_NAMES: Record<CommandKind, readonly string[]> = {
  install: [],
  build: ['build', 'compile'],
  typecheck: ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'tsc'],
  lint: ['lint'],
  test: ['test', 'test:unit'],
  boot: ['start'],
};

const LITERAL = /"[^"`$]*"|'[^']*'/g;
const IDLE_COMMAND = /^(echo(\s[^"'&|`$>]*)?|exit(\s+\d+)?|true|:)?$/;
const LAUNCHER = /^(\w+=\S*\s+|cross-env\s+|npx\s+(-\S+\s+)*|(\.\/)?node_modules\/\.bin\/)*/;
const THROUGH_MANAGER = /^(pnpm|yarn)\s+(exec\s+)?(?!run\b|-)/;
const ONLINE =
  /^((npm|pnpm|yarn)(@('[^']*'|"[^"]*"|\S+))?( npm)? (audit|outdated)|aud|audit-ci|better-npm-audit|nsp|snyk|codecov|coveralls)(\s|@|$)/;
const TOOLS_BY_KIND: [GateKind, RegExp][] = [
  [
    'lint',
    /^(\w*lint\w*|prettier|(semi|ts-)?standard|xo|jshint|jscs|biome|remark|editorconfig\S*|safe-publish-latest)$/,
  ],
  ['typecheck', /^(tsd|flow|vue-tsc|type-coverage|attw)$/],
  ['build', /^(tsc|babel|webpack|rollup|tsup|esbuild|rimraf|rm|mkdir|cp)$/],
];

interface Manager {
  name: string;
  /** Whether it runs a script's `pre` and `post` scripts. */
  runsHooks: boolean;
}

/** The root's script of each kind, or else that of each workspace package. */
export function findGates(root: Member, workspaces: readonly Member[], manager: Manager): Gate[] {
  const ordered = dependenciesFirst(workspaces);
  return COMMAND_KINDS.flatMap((kind) => {
    const own = gateOf(root, kind, manager);
    return own ? [own] : ordered.flatMap((member) => gateOf(member, kind, manager) ?? []);
  });
}

/** The members' test scripts, which the root's own may or may not run. */
export function hiddenTests(root: Member, workspaces: readonly Member[], manager: Manager): Gate[] {
  return gateOf(root, 'test', manager) ? workspaces.flatMap((member) => gateOf(member, 'test', manager) ?? []) : [];
}

function gateOf({ dir, manifest: { scripts } }: Member, kind: CommandKind, manager: Manager): Gate | undefined {
  const script = SCRIPT_NAMES[kind].find(
    (name) => scripts[name] && !partsOf(name, scripts, manager.runsHooks).every(doesNothing),
  );
  if (!script) return undefined;
  const name = dir === '.' ? kind : `${kind} (${dir})`;
  const parts = partsOf(script, scripts, manager.runsHooks);
  return {
    ...{ name, kind, dir, command: `${manager.name} run ${script}` },
    script: parts.map(({ command }) => command).join(' && '),
    parts: parts.length > 1 && kind !== 'boot' ? partGates(parts, { name, kind, dir }) : undefined,
  };
}

/** npm's placeholder, and the like. */
function doesNothing({ command }: ScriptPart): boolean {
  const commands = command.replace(LITERAL, ' ').split(/&&|[;\n]/);
  return commands.every((each) => IDLE_COMMAND.test(each.trim()));
}

function partGates(parts: readonly ScriptPart[], whole: Pick<Gate, 'name' | 'kind' | 'dir'>): Gate[] {
  const bare = parts.map(({ command }) => command.replace(LAUNCHER, ''));
  const tools = bare.map((command) => command.replace(THROUGH_MANAGER, '').split(/\s/, 1)[0] ?? '');
  return parts.map(({ command }, index) => {
    const tool = tools[index] ?? '';
    const repeats = tools.slice(0, index).filter((earlier) => earlier === tool).length;
    return {
      name: `${whole.name}: ${tool}${repeats > 0 ? ` ${repeats + 1}` : ''}`,
      kind: TOOLS_BY_KIND.find(([, pattern]) => pattern.test(tool))?.[0] ?? whole.kind,
      ...{ command, script: command, dir: whole.dir, online: ONLINE.test(bare[index] ?? '') },
    };
  });
}

function dependenciesFirst(members: readonly Member[]): Member[] {
  const seen = new Set<Member>();
  const visit = (member: Member): Member[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    const needs = dependenciesOf(member.manifest);
    return [...members.filter(({ manifest }) => Object.hasOwn(needs, manifest.name ?? '')).flatMap(visit), member];
  };
  return members.flatMap(visit);
}
