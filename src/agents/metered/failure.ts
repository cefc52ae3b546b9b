import { z } from 'zod';

/** `throttled` and `passing` are tried again. `too-long` ends the run unfinished, and `refused` with an error. */
type FailureKind = 'throttled' | 'passing' | 'too-long' | 'refused';

interface Details {
  /** The provider turned the request away or never got it, so it cost nothing. */
  free?: boolean;
  status?: number;
  pauseMs?: number;
}

/** One request that brought no answer. */
export class Failure extends Error {
  readonly kind: FailureKind;
  readonly details: Details;

  constructor(kind: FailureKind, message: string, details: Details = {}) {
    super(message);
    this.kind = kind;
    this.details = details;
  }
}

// Providers have no common code for these two.
const OVERFLOW =
  /context[ _](?:length|window|size|limit)|prompt is too long|input is too long|request_too_large|too many (?:input )?tokens/i;
const NO_QUOTA = /insufficient_quota|billing_(?:error|hard_limit)|spend_limit|credit balance/i;
const DAY_MS = 86_400_000;

const words = z.string().optional().catch(undefined);
const complaintSchema = z.object({ message: words, type: words, code: words });

export function httpFailure({ status, headers }: Response, body: string): Failure {
  const { message, all } = complaintIn(jsonIn(body) ?? body);
  const pauseMs = pauseIn(headers);
  const text = `HTTP ${status}${message ? `: ${message}` : ''}`;
  return new Failure(kindOf(status, all), text, { free: true, status, pauseMs });
}

/** An error inside a stream that began well. Unless it says otherwise, it is taken to pass. */
export function streamFailure(error: unknown): Failure {
  const { message, all } = complaintIn(error);
  const refused = /invalid_request|invalid_prompt|authentication_error|permission_error|not_found_error/.test(all);
  const status = /rate[ _]limit/i.test(all) ? 429 : refused ? 400 : 500;
  return new Failure(kindOf(status, all), `The reply broke off: ${message}`);
}

export const cutStream = (): Failure => new Failure('passing', 'The reply broke off before its end.');

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function kindOf(status: number, complaint: string): FailureKind {
  if (NO_QUOTA.test(complaint)) return 'refused';
  if (status === 429) return 'throttled';
  if (status === 413 || OVERFLOW.test(complaint)) return 'too-long';
  return status === 408 || status >= 500 ? 'passing' : 'refused';
}

function complaintIn(value: unknown): { message: string; all: string } {
  if (typeof value === 'string') return { message: value, all: value };
  if (typeof value === 'object' && value) {
    // The AI SDK keeps the provider's own words under `data`.
    const inner = ('error' in value && value.error) || (value instanceof Error && 'data' in value && value.data);
    if (inner) return complaintIn(inner);
  }
  const { message = JSON.stringify(value) ?? '', type, code } = complaintSchema.safeParse(value).data ?? {};
  return { message, all: [type, code, message].join(' ') };
}

function pauseIn(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const numberIn = (text: string | null): number => (text ? Number(text) : Number.NaN);
  const readings = [numberIn(headers.get('retry-after-ms')), numberIn(after) * 1000, Date.parse(after) - Date.now()];
  const ms = readings.find(Number.isFinite);
  return ms === undefined || ms < 0 ? undefined : Math.min(ms, DAY_MS);
}
