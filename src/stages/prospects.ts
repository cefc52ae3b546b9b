import type { NoteName } from '../board/notebook.ts';
import type { Row } from '../model/row.ts';
import type { Services } from './services.ts';

/** What a row had at its disposal when `migrate` last took it. */
interface Means {
  crew: string;
  signature?: string;
  fixes?: number[];
}

const MEANS: NoteName = 'fact:means';
/** Other agents or other caps can lift these. */
const STOPS = ['budget-exceeded', 'model-refused', 'model-unavailable', 'agent-missing', 'agent-unfinished'];

const crewOf = ({ crew }: Services): string => JSON.stringify([crew.id, crew.caps, crew.price]);

async function fixesFor({ board, migration }: Services, signature: string | undefined): Promise<number[]> {
  if (signature === undefined || migration.repair?.remember === false) return [];
  return (await board.fixes.list(signature)).map(({ id }) => id);
}

export async function noteMeans(services: Services, row: Row, signature?: string): Promise<void> {
  const means: Means = { signature, crew: crewOf(services), fixes: await fixesFor(services, signature) };
  await services.board.notebook(row.id).write(MEANS, means);
}

/** Whether a stuck row could now get further: it has other agents or caps, or its failure has a new fix. */
export async function hasNewProspects(services: Services, row: Row): Promise<boolean> {
  const code = row.status === 'stuck' ? row.reason?.code : undefined;
  if (!code || code === 'checks-failed' || !(row.handOver || STOPS.includes(code))) return false;
  const means = await services.board.notebook(row.id).read<Means>(MEANS);
  const { agents, judge } = services.crew;
  if ((agents.length > 0 || judge) && means?.crew !== crewOf(services)) return true;
  return (await fixesFor(services, means?.signature)).some((id) => !means?.fixes?.includes(id));
}
