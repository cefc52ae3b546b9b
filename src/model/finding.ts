export type Risk = 1 | 2 | 3 | 4 | 5;

/** Something a step noticed that a reviewer should know. */
export interface Finding {
  code: string;
  message: string;
  file?: string;
  line?: number;
  /** The row's risk is at least this. */
  risk?: Risk;
  /** The row never merges by itself, whatever `maxRisk` is. */
  needsPerson?: boolean;
}
