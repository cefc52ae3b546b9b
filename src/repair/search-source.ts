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

/** Nobody writes a larger file by hand. */
const MAX_FILE_BYTES = 2_000_000;
const MAX_FINDINGS_PER_SKILL = 50;

/** Finds what tests cannot see. It only reads, so none of the repository's code runs. */
export async function searchSource(library: SkillLibrary, repo: RepoReader, node: Match['node']): Promise<Sighting[]> {
  const sightings = library
    .forChange(node)
    .flatMap((skill): Sighting[] => (skill.source.length > 0 ? [{ skill, files: [], findings: [] }] : []));
  for (const file of repo.files) {
    const interested = sightings.filter(({ skill }) => skill.searches(file));
    const bytes = interested.length > 0 ? await repo.readBytes(file) : undefined;
    if (!bytes || bytes.length > MAX_FILE_BYTES) continue;
    const text = new TextDecoder().decode(bytes);
    for (const { skill, files, findings } of interested) {
      const at = skill.source.map((pattern) => text.search(pattern)).find((index) => index >= 0);
      if (at === undefined) continue;
      files.push(file);
      const line = text.slice(0, at).split('\n').length;
      findings.push({ code: skill.name, message: skill.description, file, line, needsPerson: true });
    }
  }
  const matched = sightings.filter(({ files }) => files.length > 0);
  for (const sighting of matched) sighting.findings = await closerLook(library, repo, node, sighting);
  return matched;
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
