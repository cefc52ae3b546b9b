/** Whether a worker moves the rows of one order. */
export interface Standing {
  migration: string;
  /** Why it cannot. */
  refusal?: string;
}

/** A living worker, as people see it. */
export interface WorkerSummary {
  name: string;
  version: string;
  state: 'ready' | 'draining';
  /** How many rows it takes at a time. */
  slots: number;
  startedAt: string;
  /** The ids of those that it holds. */
  rows: number[];
  migrations: Standing[];
}

/** Values that all processes of a board share, on any machine. */
export interface Commons {
  /** Nobody else changes the value meanwhile. `change` may be called again, and its last result counts. */
  change<Value>(name: string, change: (value: Value | undefined) => Value | undefined): Promise<void>;
}
