import { posix } from 'node:path';
import type { Checkout } from '../../../workspace/checkout.ts';
import type { Model } from '../build.ts';
import { readManifest } from '../formats/manifest.ts';
import { catalogDeclarations } from './catalog.ts';
import { gradleFiles } from './layout.ts';
import { scriptDeclarations, variablesIn, withoutComments } from './scripts.ts';

interface GradleModel extends Model {
  /** The majors of the JDKs that the scripts ask for as toolchains. */
  toolchains: number[];
  levels: string[];
}

const REPOSITORY =
  /\bmaven\s{0,9}(?:\(|\{[^{}]{0,200}?\b(?:url|setUrl))(?:[\s=(]|ur[il]){0,20}["'](https?:[^"'$\s]+)["']/g;
const TOOLCHAIN = /(?:JavaLanguageVersion\.of|jvmToolchain)\(["']?(\d+)/g;
const LEVEL =
  /(?:(?:source|target)Compatibility|options\.release)(?:\.set)?[\s=("']{1,9}(?:JavaVersion\.(?:VERSION_|toVersion\(["']?))?(\d[\d._]*)/g;
const VERIFIED = 'The build verifies checksums, and a person must vouch for those of a new version.';

export async function readGradleModel(checkout: Pick<Checkout, 'dir' | 'files'>, dir: string): Promise<GradleModel> {
  const texts: [file: string, text: string][] = [];
  for (const file of await gradleFiles(checkout, dir))
    texts.push([file, (await readManifest(checkout.dir, file)) ?? '']);
  const ending = (pattern: RegExp): typeof texts => texts.filter(([file]) => pattern.test(file));
  const scripts = ending(/\.(gradle|kts)$/).map(([file, text]) => [file, withoutComments(text)] as const);
  const variables = [...scripts, ...ending(/\.properties$/)].flatMap(([file, text]) => variablesIn(file, text));
  const found = (pattern: RegExp): string[] =>
    scripts.flatMap(([, code]) => [...code.matchAll(pattern)].map(([, value = '']) => value));
  const declarations = [
    ...ending(/\.toml$/).flatMap(([file, text]) => catalogDeclarations(file, text)),
    ...scripts.flatMap(([file, code]) => scriptDeclarations(file, code, variables)),
  ];
  const locks = ending(/\.lockfile$/).flatMap(([, text]) => [...text.matchAll(/^([\w.-]+:[\w.-]+):([^=\s]+)/gm)]);
  const verifies = checkout.files.includes(posix.join(dir, 'gradle/verification-metadata.xml'));
  const holdsVersions = new Set(declarations.map(({ spot }) => spot?.file));
  return {
    manifests: texts
      .map(([file]) => file)
      .filter((file) => /\.(gradle|kts|toml)$/.test(file) || holdsVersions.has(file)),
    declarations: verifies ? declarations.map((declaration) => ({ ...declaration, fixed: VERIFIED })) : declarations,
    // Where a build publishes is not where it downloads.
    repositories: scripts
      .flatMap(([, code]) => [...code.replace(/^publishing\s*\{[\s\S]*?^\}/gm, '').matchAll(REPOSITORY)])
      .map(([, url = '']) => ({ id: '', url })),
    locked:
      ending(/\.lockfile$/).length > 0
        ? new Map(locks.map(([, name = '', version = '']) => [name, version]))
        : undefined,
    toolchains: [...new Set(found(TOOLCHAIN).map(Number))].filter((major) => major < 100).sort((a, b) => b - a),
    levels: found(LEVEL).map((level) => level.replace('_', '.')),
  };
}
