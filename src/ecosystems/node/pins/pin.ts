import type { Finding } from '../../../model/finding.ts';
import type { Target } from './target.ts';

/** A piece of a file's text, and where it stands. */
export interface Span {
  start: number;
  text: string;
  /** An unquoted YAML scalar, in which 24.10 would be read as 24.1. */
  bare?: boolean;
  /** The file spells the text another way (escapes, folding), so it cannot be spliced. */
  sealed?: boolean;
  entry?: MatrixEntry;
}

export interface MatrixEntry {
  /** Equal for all entries of one matrix. */
  matrix: number;
  /** Adds a copy of this entry with the splices applied. Absent where the entry is no model for a new one. */
  copy?: ((splices: Splice[], target: Target) => Move) | undefined;
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export type Note = Omit<Finding, 'file' | 'line'>;

export interface Move {
  splices: Splice[];
  note?: Note | undefined;
}

/** What a piece of text says about Node. Positions count from the start of that text. */
export interface Reading {
  /** The Node it selects, as a semver range. Absent when it floats or cannot be told. */
  range?: string | undefined;
  /** Where the version stands. */
  at?: number;
  move(target: Target): Move;
}

/** One way of spelling a Node version. Returns nothing for text that is not about Node. */
export type Dialect = (text: string) => Reading | undefined;

/** Who obeys a pin. */
export type Role = 'developer' | 'runtime' | 'ci' | 'engines' | 'dependency' | 'other';

/** A reading placed in its file. Positions count from the start of the file. */
export interface Pin extends Reading {
  at: number;
  role: Role;
  /** The text this pin answers for, so that no looser rule reads it again. */
  covers: Span[];
}

export interface PinFile {
  path: string;
  /** Without its BOM. */
  text: string;
}

export interface Repository {
  tracks(path: string): boolean;
  /** The text of another pin file. */
  textOf(path: string): string | undefined;
}

export interface Format {
  globs: readonly string[];
  /** A file without this holds no pin, so it is neither parsed nor complained about. */
  mentions?: RegExp;
  /** Throws `Unreadable` for a file that does not parse. */
  read(file: PinFile, repository: Repository): Pin[];
}

export interface PinSource {
  /** Tracked regular files, relative to the repository. */
  files: readonly string[];
  readBytes(path: string): Promise<Uint8Array>;
}
