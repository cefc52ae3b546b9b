import { posix } from 'node:path';
import { roleOf } from '../../ecosystems/node/source/file-role.ts';

/**
 * `test`, `settings` and `dependency` are what judges a change. `installer` says where packages come from.
 * `other` is neither these nor code: docs, data, images.
 */
export type FileKind = 'test' | 'settings' | 'dependency' | 'installer' | 'manifest' | 'source' | 'other';

export interface Layout {
  tracked: readonly string[];
  /** The files that a package's scripts run, such as `check.js` in `node check.js`. */
  scripted: ReadonlySet<string>;
}

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');

export const LOCKFILE = /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml)$/;
export const CODE = /\.([cm]?[jt]sx?|vue|svelte|coffee)$/;
const INSTALLER = anyOf(
  '(^|/)(\\.npmrc|\\.yarnrc(\\.yml)?|\\.?pnpmfile\\.[cm]?js|pnpm-workspace\\.yaml|\\.gitmodules|\\.pnp\\.[\\w.]+)$',
  '(^|/)\\.yarn/',
);
const DEPENDENCY = anyOf('(^|/)(node_modules|bower_components|vendor(ed)?|third[-_]?party|patches)/', '\\.patch$');
/** Wider than a file's role for the skills, as here it is the test that must not be missed. */
const TEST = anyOf(
  '(^|/)(tests?|specs?|e2e|cypress|testing|fixtures?|mocks?|snapshots?|tap-snapshots|golden|testdata|__\\w+__)/',
  '(^|[/._-])(tests?|specs?|test-d|mocks?|fixtures?|cy|e2e)([._-][^/]*)?$',
  '(^|/)test(utils?|helpers?|setup)[./]',
  '\\.(snap|snapshot|golden|feature)(\\.\\w+)?$',
);
const SETTINGS = anyOf(
  '(^|/)\\.',
  '[./](config|conf|setup|workspace)(\\.[\\w-]+)*\\.([cm]?[jt]s|json)$(?<!/(config|conf|setup|workspace)\\.\\w+)',
  '(^|/)([jt]sconfig[^/]*\\.json|biome\\.jsonc?|tslint\\.json|(turbo|nx|lerna|deno|angular|nest-cli|jasmine)\\.json)$',
  '(^|/)(makefile|justfile|jenkinsfile|codeowners|(gulp|grunt)file[^/]*|codecov\\.ya?ml|eslint-suppressions\\.json)$',
  '(^|/)(azure-pipelines|bitbucket-pipelines|appveyor|buildspec|cloudbuild)[^/]*\\.ya?ml$|^ci/',
);
const RUNNER_IMPORT =
  /['"](node:test|mocha|tape?|ava|vitest|uvu|jasmine|@jest\/globals)['"]|^\s*(describe|it|test)(\.\w+)?\(\s*['"`]/m;
const NODE_SCRIPT = /^#!.*\bnode\b/;
/** These scripts run the product itself. */
const SERVES = /^(pre|post)?(start|dev|serve|watch|debug|cli)\b/;
const RUN_FILE =
  /(?:\b(?:node|tsx|ts-node|sh|bash|mocha|tape?|ava)(?:\s+-\S+)*|\s(?:-r|--require|--import|--loader|--config|-c))(?=[\s=]+['"]?([\w@./-]+))|(?:^|[;&|]\s*)(\.\/[\w./-]+)/g;

export function kindOf(path: string, text: string, { tracked, scripted }: Layout): FileKind {
  if (INSTALLER.test(path)) return 'installer';
  if (DEPENDENCY.test(path)) return 'dependency';
  if (posix.basename(path) === 'package.json') return 'manifest';
  const isCode = CODE.test(path) || NODE_SCRIPT.test(text);
  if (SETTINGS.test(path)) return 'settings';
  if (TEST.test(path) || roleOf(path, tracked) === 'test' || (isCode && RUNNER_IMPORT.test(text))) return 'test';
  if (scripted.has(path) || scripted.has(path.replace(CODE, ''))) return 'settings';
  return isCode ? 'source' : 'other';
}

/** `scripts` are those of the package.json at `manifest`. */
export function filesRunBy(manifest: string, scripts: Record<string, unknown>): string[] {
  return Object.entries(scripts)
    .filter(([name]) => !SERVES.test(name))
    .flatMap(([, script]) =>
      Array.from(String(script).matchAll(RUN_FILE), ([, argument, program]) => argument ?? program),
    )
    .map((file = '') => posix.join(posix.dirname(manifest), file));
}
