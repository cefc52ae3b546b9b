export { defineMigration, type Migration } from './migration/definition.ts';
export { command, type Repo, type RepoReader, type Step, script, step, type Validator } from './migration/steps.ts';
export type { Finding, Risk } from './model/finding.ts';
export { done, later, review, stuck } from './model/outcome.ts';
export type { Row, Status } from './model/row.ts';
export { defineStage, type Stage, type StageContext } from './model/stage.ts';
export { defineRule, type Failure, type Fix, type Match, type Rule, type RuleRepo } from './repair/rule.ts';
