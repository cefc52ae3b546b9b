import { nodeScriptsIn } from '../ecosystems/node/source/node-scripts.ts';
import type { RepoReader } from '../migration/steps.ts';
import { messageOf } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { SkillLibrary } from './library.ts';
import type { Skill } from './read-skill.ts';
import type { Match } from './rule.ts';

/** What one skill saw in the source. */
export interface Sighting {
  skill: Skill;
  files: string[];
  findings: Finding[];
}

/** Room for an action's bundle. The syntax tree of a larger file takes too much memory. */
const MAX_FILE_MB = 10;
const MAX_FINDINGS_PER_SKILL = 50;

/** Finds what tests cannot see. It only reads, so none of the repository's code runs. */
export async function searchSource(library: SkillLibrary, repo: RepoReader, node: Match['node']): Promise<Sighting[]> {
  const sightings = library
    .forChange(node)
    .flatMap((skill): Sighting[] => (skill.source.length > 0 ? [{ skill, files: [], findings: [] }] : []));
  const scripts = sightings.length > 0 ? await nodeScriptsIn(repo) : new Set();
  const tooLarge = new Map<string, Sighting>();
  for (const file of repo.files) {
    const names = scripts.has(file) ? [file, `${file}.js`] : [file];
    const interested = sightings.filter(({ skill }) => names.some((name) => skill.searches(name)));
    const bytes = interested.length > 0 ? await repo.readBytes(file) : undefined;
    if (!bytes) continue;
    const text = new TextDecoder().decode(bytes);
    for (const sighting of interested) {
      const { skill, files, findings } = sighting;
      const at = skill.source.map((pattern) => text.search(pattern)).find((index) => index >= 0);
      if (at === undefined) continue;
      if (bytes.length > MAX_FILE_MB * 1_000_000) {
        tooLarge.set(file, sighting);
        break;
      }
      files.push(file);
      const line = text.slice(0, at).split('\n').length;
      findings.push({ code: skill.name, message: skill.description, file, line, needsPerson: true });
    }
  }
  const matched = sightings.filter(({ files }) => files.length > 0);
  for (const sighting of matched) sighting.findings = await closerLook(library, repo, node, sighting);
  for (const [file, { skill, findings }] of tooLarge) {
    const message = `This file is over ${MAX_FILE_MB} MB, too large to search, and may hold what ${skill.name} looks for.`;
    findings.push({ code: 'not-searched', message, file, needsPerson: true });
  }
  return sightings.filter(({ files, findings }) => files.length + findings.length > 0);
}

/** A pattern cannot tell a call from a comment, so where the rule can inspect, its word counts. */
async function closerLook(
  library: SkillLibrary,
  repo: RepoReader,
  node: Match['node'],
  { skill, files, findings: byPattern }: Sighting,
): Promise<Finding[]> {
  try {
    const findings = (await (await library.ruleOf(skill))?.inspect?.(repo, { node, files })) ?? byPattern;
    const weight = ({ needsPerson, risk = 1 }: Finding): number => (needsPerson ? 10 : 0) + risk;
    return findings.toSorted((a, b) => weight(b) - weight(a)).slice(0, MAX_FINDINGS_PER_SKILL);
  } catch (error) {
    const message = `The skill ${skill.name} could not search the source: ${messageOf(error)}`;
    return [{ code: 'skill-failed', message, needsPerson: true }];
  }
}
