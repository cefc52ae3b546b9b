export interface Import {
  how: 'import' | 'reexport' | 'require' | 'dynamic' | 'type' | 'url';
  specifier: string;
  /** Whether an import that is `unused`, or only in decorators' `metadata`, stays is for the tsconfig to say. */
  use: 'value' | 'metadata' | 'unused' | 'type';
  /** The exports that are used as values. Absent where it takes the whole module. */
  names?: string[];
  /** It is there for its side effects alone. */
  bare?: boolean;
}

export interface Exported {
  /** `*` for `export * from`. */
  name: string;
  /** A `constant` is a primitive literal. */
  is?: 'type' | 'constant';
  /** For a re-export: the specifier, and the name there, which is `*` for the whole module. */
  from?: string;
  as?: string;
}

export interface Facts {
  imports: Import[];
  exports: Exported[];
  /** The text of imports whose specifier only running the file would tell. */
  computed: string[];
  isModule: boolean;
  lines: number;
  /** One more than its branches. */
  complexity: number;
  /** Why it does not parse. */
  error?: string;
  /** What it does as it loads. It is read only when a plan asks. */
  effects?: Effect[];
}

export interface Effect {
  line: number;
  text: string;
}

/** Where a specifier leads. A path is relative to the graph's root. */
export type Resolution =
  | { type: 'file'; path: string; workspace?: string }
  | { type: 'package'; name: string }
  | { type: 'builtin' }
  | { type: 'unresolved' };

export interface Link extends Import {
  kind: 'runtime' | 'type';
  leads: Resolution;
}

export interface GraphFile {
  path: string;
  /** Absent for an asset. */
  facts?: Facts;
  links: Link[];
}

export interface Graph {
  /** Source files, and the assets that they import, by path. */
  files: ReadonlyMap<string, GraphFile>;
  resolve(from: string, specifier: string, how?: Import['how']): Resolution;
  effectsOf(path: string): Effect[];
  /** Keeps what has been read for the next time. */
  save(): void;
}

export const targetOf = ({ leads }: Pick<Link, 'leads'>): string | undefined =>
  leads.type === 'file' ? leads.path : undefined;
