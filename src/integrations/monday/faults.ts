import { DroverError } from '../../model/errors.ts';
import { clipLine } from '../clip.ts';
import { jsonIn, type NoReply, type Reply } from '../request.ts';

/** One of the errors in a reply, whatever its HTTP status. */
export interface Fault {
  code: string;
  message: string;
  /** The field of the request that it is about. */
  field?: string;
  /** Set when a limit turned the call away. */
  waitSeconds?: number;
}

interface WireError {
  message?: string;
  path?: string[];
  extensions?: { code?: string; retry_in_seconds?: number };
}

/** The request certainly changed nothing. */
export class TurnedAway extends DroverError {}

export const DAILY_LIMIT = 'DAILY_LIMIT_EXCEEDED';
/** Codes of errors that waiting does not mend. */
export const SET_UP_CODES: readonly string[] = ['monday-token', 'monday-board', 'monday-address'];
export const CATCHES_UP = 'Rows move as far as their merge, and their items catch up later.';

const LIMITS = /^(COMPLEXITY_BUDGET_EXHAUSTED|ComplexityException|maxConcurrencyExceeded|\w+_LIMIT_EXCEEDED)$/;
const LOCKED = 423;
const DAY_SECONDS = 86_400;

export function faultsIn(reply: Reply, now: number): Fault[] {
  const { errors, error_code: code, error_message: message } = Object(jsonIn(reply));
  const listed: unknown[] = Array.isArray(errors) && !code ? errors : [];
  const bare = listed.length === 0 && (reply.status !== 200 || message);
  return (bare ? [{ message, extensions: { code } }] : listed).map((error): Fault => {
    const { message, path, extensions }: WireError = Object(error);
    const code = String(extensions?.code ?? `HTTP ${reply.status}`);
    const asked = Number(extensions?.retry_in_seconds ?? reply.headers.get('retry-after'));
    const usual = code === DAILY_LIMIT ? DAY_SECONDS - ((now / 1000) % DAY_SECONDS) : 60;
    const limited = LIMITS.test(code) || [429, LOCKED].includes(reply.status);
    const waitSeconds = limited ? Math.min(asked > 0 ? asked : usual, DAY_SECONDS) : undefined;
    return { code, message: String(message ?? ''), field: path?.[0], waitSeconds };
  });
}

export const describe = ({ code, message }: Fault): string => clipLine(message ? `${code}: ${message}` : code, 300);

/** Whether a mutation with this fault was left undone. After an error inside monday.com nobody can tell. */
export const leftUndone = ({ code, waitSeconds }: Fault): boolean =>
  waitSeconds !== undefined || /Exception$|^USER_|^missingRequiredPermissions$/.test(code);

export const isDenial = ({ code }: Fault): boolean => /unauthorized|denied|permissions/i.test(code);

export function errorForSilence({ type, why }: NoReply): DroverError {
  const message = `monday.com cannot be reached: ${why}.`;
  if (type === 'invalid' || type === 'untrusted') {
    return new TurnedAway('monday-address', message, 'Check MONDAY_API_URL and MONDAY_API_TOKEN.');
  }
  return new (type === 'lost' ? DroverError : TurnedAway)('monday-down', message, CATCHES_UP);
}

export function errorFor(fault: Fault, status: number): DroverError {
  if (status === 401 || status === 403 || isDenial(fault)) {
    return new TurnedAway(
      'monday-token',
      `monday.com refuses the token (${describe(fault)}).`,
      'Put the API token of a member who may edit the board in MONDAY_API_TOKEN.',
    );
  }
  return new DroverError('monday-down', `The call to monday.com failed (${describe(fault)}).`, CATCHES_UP);
}
