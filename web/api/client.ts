import type { Problem } from './shapes.ts';

export class ApiError extends Error {
  /** 0 when the server gave no answer. */
  readonly status: number;
  readonly problem: Problem;
  readonly body: unknown;

  constructor(status: number, problem: Problem, body?: unknown) {
    super(problem.message);
    this.status = status;
    this.problem = problem;
    this.body = body;
  }
}

export interface Api {
  open(path: string, init?: RequestInit): Promise<Response>;
  get<Result>(path: string, signal?: AbortSignal): Promise<Result>;
  send<Result>(method: 'POST' | 'PUT', path: string, body: unknown): Promise<Result>;
}

const UNREACHABLE: Problem = {
  code: 'unreachable',
  message: 'The server does not answer.',
  next: 'Check that drover serve is still running.',
};

/** `onRejected` is called once the token is of no more use. */
export function apiFor(token: string, onRejected: (problem: Problem) => void): Api {
  async function open(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { ...init.headers, Authorization: `Bearer ${token}` };
    const response = await fetch(path, { ...init, headers }).catch((error) => {
      throw init.signal?.aborted ? error : new ApiError(0, UNREACHABLE);
    });
    if (response.ok) return response;
    // A proxy's own error page is no JSON.
    const body = await response.json().catch(() => undefined);
    const problem: Problem = body?.error?.code ? body.error : UNREACHABLE;
    if (response.status === 401) onRejected(problem);
    throw new ApiError(response.status, problem, body);
  }
  return {
    open,
    get: async (path, signal) => (await open(path, { signal })).json(),
    async send(method, path, body) {
      return (
        await open(path, { method, body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } })
      ).json();
    },
  };
}
