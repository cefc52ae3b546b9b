import { createHash } from 'node:crypto';
import type { Source } from '../groovy/source.ts';
import type { Closure, Span } from '../groovy/tree.ts';
import type { Todo, WorkflowStep } from './items.ts';
import { type JobSettings, jobSettingsOf } from './job-settings.ts';
import { refuse, type Value } from './value.ts';

/** A call of a step that Drover does not know. Its arguments are text for any field of a step but `run`. */
export interface CustomCall {
  args: string[];
  named: Record<string, string>;
}

export interface ConvertOptions {
  /** Spreads the `H` of schedules. */
  repository: string;
  defaultBranch: string;
  /** For each of Jenkins's labels. */
  runners?: Readonly<Record<string, string | string[]>>;
  /** For the steps of shared libraries and plugins. They come before Drover's own. */
  steps?: Readonly<Record<string, (call: CustomCall) => WorkflowStep[]>>;
  /** The repository's own scripts, which may read Jenkins's variables too. */
  scripts?: string;
  /** Steps that a model wrote, by the place of the block that they stand for. */
  drafts?: ReadonlyMap<string, WorkflowStep[]>;
  /** The files that jobs hand on are encrypted. */
  isSealed?: boolean;
}

/** A variable of Groovy's own, which no command sees. */
type Variable = { value: Value; isImage?: boolean } | { items: Value[] } | { closure: Closure } | { isLost: true };

const MAX_STEPS = 2000;

/** What is gathered while one Jenkinsfile is converted. */
export class Conversion {
  readonly source: Source;
  readonly options: ConvertOptions;
  readonly job: JobSettings;
  /** The variables of the whole workflow. */
  readonly env = new Map<string, string>();
  /** Names that a step has set, which hides the workflow's own from then on. */
  readonly assigned = new Set<string>();
  /** Those of them that hold a parameter or a branch's name. */
  readonly foreign = new Set<string>();
  readonly variables = new Map<string, Variable>();
  /** The names of Groovy's variables that are given more than one value. */
  readonly changing = new Set<string>();
  readonly parameters = new Map<string, Value>();
  /** By name, with what each is to hold. */
  readonly secrets = new Map<string, string>();
  readonly settings = new Set<string>();
  readonly runners = new Set<string>();
  readonly notes = new Map<string, Span>();
  /** Those that no step stands for. */
  readonly todos: Todo[] = [];
  /** By a node's start: the expression or schedule that it became. It is empty where nothing was needed. */
  readonly became = new Map<number, string>();
  readonly #ids = new Set<string>();
  #work = 0;

  constructor(source: Source, options: ConvertOptions) {
    this.source = source;
    this.options = options;
    this.job = jobSettingsOf(source);
  }

  /** Loops and functions are written out, and could multiply without end. */
  count(): void {
    if (++this.#work > MAX_STEPS) refuse(`it makes more than ${MAX_STEPS} steps`);
  }

  /** One that no other step, job or artifact has. */
  idFor(name: string): string {
    const stem =
      name
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '-')
        .replace(/^[^a-z]+/, '')
        .slice(0, 40)
        .replace(/-$/, '') || 'stage';
    let id = stem;
    for (let count = 2; this.#ids.has(id); count++) id = `${stem}-${count}`;
    this.#ids.add(id);
    return id;
  }

  /** A name for a variable that only the workflow uses. */
  variableFor(name: string, { start, end }: Span): string {
    return this.idFor(`${name.slice(0, 28)} line ${this.source.linesOf({ start, end })[0]}`)
      .toUpperCase()
      .replaceAll('-', '_');
  }

  /** `db-pass` is `DB_PASS`. Two credentials never share a secret. */
  secretFor(id: string, part?: 'USR' | 'PSW'): string {
    const stem = [secretNameOf(id), part].filter(Boolean).join('_');
    const holds = `${part ? `the ${part === 'USR' ? 'user name' : 'password'} of ` : ''}the credential ${id}`;
    const isFree = (this.secrets.get(stem) ?? holds) === holds;
    const name = isFree ? stem : `${stem}_${createHash('sha256').update(id).digest('hex').slice(0, 6).toUpperCase()}`;
    this.secrets.set(name, holds);
    return name;
  }
}

export function secretNameOf(id: string): string {
  return id
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, '_')
    .replace(/^(?=\d|GITHUB_|$)/, 'JENKINS_');
}
