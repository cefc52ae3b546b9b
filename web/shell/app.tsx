import { QueryClient, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { type ReactNode, useCallback, useEffect, useMemo, useState } from 'react';
import { type Api, ApiError, apiFor } from '../api/client.ts';
import type { Bearer, Problem } from '../api/shapes.ts';
import { Failure } from '../parts/loaded.tsx';
import { ToastProvider } from '../parts/toasts.tsx';
import { CommandProvider } from '../steering/commands.tsx';
import { Pages } from './pages.tsx';
import { useFragment } from './route.ts';
import { SessionContext } from './session.ts';
import { SignIn } from './sign-in.tsx';
import './shell.css';

const TOKEN_KEY = 'drover:token';
const RETRY_MS = 2000;

export function App(): ReactNode {
  const linked = /^token=([!-~]+)$/.exec(useFragment())?.[1];
  const [token, setToken] = useState(() => localStorage.getItem(TOKEN_KEY));
  const [problem, setProblem] = useState<Problem>();

  const signIn = useCallback((given: string): void => {
    localStorage.setItem(TOKEN_KEY, given);
    setToken(given);
    setProblem(undefined);
  }, []);
  const signOut = useCallback(
    (why?: Problem): void => {
      // Another tab may have signed in since.
      if (localStorage.getItem(TOKEN_KEY) === token) localStorage.removeItem(TOKEN_KEY);
      setToken((current) => (current === token ? localStorage.getItem(TOKEN_KEY) : current));
      setProblem(why);
    },
    [token],
  );
  useEffect(() => {
    if (!linked) return;
    // A link from before a restart must not cost a token that works.
    const rejected = (error: unknown): boolean => error instanceof ApiError && error.status === 401;
    apiFor(linked, setProblem)
      .get('/api/me')
      .then(() => false, rejected)
      .then((isOld) => isOld || signIn(linked))
      .then(() => location.replace('#/'));
  }, [linked, signIn]);
  useEffect(() => {
    const follow = (): void => setToken(localStorage.getItem(TOKEN_KEY));
    addEventListener('storage', follow);
    return () => removeEventListener('storage', follow);
  }, []);

  if (linked) return null;
  return token ? (
    <SignedIn key={token} token={token} signOut={signOut} />
  ) : (
    <SignIn problem={problem} onToken={signIn} />
  );
}

function SignedIn({ token, signOut }: { token: string; signOut(why?: Problem): void }): ReactNode {
  const api = useMemo(() => apiFor(token, signOut), [token, signOut]);
  const [queries] = useState(() => {
    const retry = (failures: number, error: Error): boolean =>
      failures < 2 && !(error instanceof ApiError && error.status >= 400 && error.status < 429);
    // Loopback works with no network, and the stream of changes says what is stale.
    return new QueryClient({
      defaultOptions: { queries: { retry, networkMode: 'always', staleTime: Infinity, gcTime: 30_000 } },
    });
  });
  return (
    <QueryClientProvider client={queries}>
      <WithSession api={api} signOut={signOut} />
    </QueryClientProvider>
  );
}

function WithSession({ api, signOut }: { api: Api; signOut(): void }): ReactNode {
  const { data: bearer, error } = useQuery({
    queryKey: ['me'],
    queryFn: () => api.get<Bearer>('/api/me'),
    refetchInterval: ({ state }) => !state.data && RETRY_MS,
  });
  const session = useMemo(
    () => bearer && { api, bearer, signOut: () => signOut(), maySteer: bearer.role === 'operator' },
    [api, bearer, signOut],
  );
  if (!session) return <main>{error && <Failure error={error} />}</main>;
  return (
    <SessionContext value={session}>
      <ToastProvider>
        <CommandProvider>
          <Pages />
        </CommandProvider>
      </ToastProvider>
    </SessionContext>
  );
}
