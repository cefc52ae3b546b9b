import type { Grant } from './command.ts';

/** A program that the boot gate starts. It must listen on `$PORT`. */
export interface Service extends Grant {
  /** Needed where a row has several. */
  name?: string;
  command: string;
  /** Makes what `command` runs, where the build gate does not. */
  prepare?: string | { command: string; network?: boolean };
  /** A path that answers 2xx once the service is healthy. With none, any answer to `GET /` below 500 will do. */
  health?: string;
  /** How long it may take to get there. */
  seconds?: number;
}

export interface ServiceRequest {
  /** The name of the service that gets it. By default each does. */
  service?: string;
  method?: string;
  path: string;
  headers?: Readonly<Record<string, string>>;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
  ignore?: readonly string[];
}

export interface Behaviour {
  /** Only a migration whose kinds give requests can do without. */
  requests?: readonly ServiceRequest[];
  /** Parts of every answer that may differ, such as `headers.server`, `401:body` or `body.items.*.id`. */
  ignore?: readonly string[];
}

export interface Deploy extends Grant {
  up: string;
  test: string;
  /** Must be safe to repeat, and to run after half an `up`. */
  down: string;
  /** Rows that name one lease take turns. */
  lease?: string;
}

/** What a service answered. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  /** Its hash, where it is large or no text. */
  body: string;
}
