import { createContext, useContext } from 'react';
import type { Api } from '../api/client.ts';
import type { Bearer } from '../api/shapes.ts';

interface Session {
  api: Api;
  bearer: Bearer;
  maySteer: boolean;
  signOut(): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('Nobody is signed in.');
  return session;
}
