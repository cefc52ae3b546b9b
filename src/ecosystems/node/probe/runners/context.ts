import type { ProcessEvents } from '../process-events.ts';
import type { Recorder } from '../recorder.ts';

export interface RunnerContext {
  checkout: string;
  events: ProcessEvents;
  recorder: Recorder;
  /** For a worker that its runner will kill, since a killed thread never sees `exit`. */
  saveCoverage(): void;
}
