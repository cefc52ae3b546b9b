import { randomUUID } from 'node:crypto';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CommandResult } from '../../model/command.ts';
import { DroverError, messageOf } from '../../model/errors.ts';
import { withForwards } from '../forwards.ts';
import type { Sandbox, SandboxCommand } from '../sandbox.ts';
import type { Bounds } from './arguments.ts';
import { type Engine, type Environment, findEngine } from './engine.ts';
import { BORROWER, Loans } from './loans.ts';
import { imageRoot, machineRoot, type Root } from './root.ts';
import { runContainer } from './run-container.ts';
import { viewFor } from './view.ts';
import { collectAbandoned, LOANS_FILE, OWNER_LABEL, startWarden } from './warden.ts';

const DEFAULT_CPUS = 2;
const DEFAULT_PROCESSES = 4096;

interface ContainerOptions {
  /** Holds `DROVER_CONTAINER_ENGINE`, `DROVER_SANDBOX_IMAGE` and the engine's own settings. */
  env: Environment;
  /** Directories that stay out of view even when they lie under a system directory. */
  hidden: readonly string[];
  /** Names this process on its containers, so that a later one can remove what it left. */
  owner: string;
  isDead(owner: string): boolean;
}

interface Setting {
  engine: Engine;
  root: Root;
  labels: readonly string[];
  /** Private to this sandbox. */
  folder: string;
  /** Only when Drover is root. */
  loans?: Loans;
}

/** A container for each command, on Docker or Podman. */
export async function openContainerSandbox({ env, hidden, owner, isDead }: ContainerOptions): Promise<Sandbox> {
  const engine = await findEngine(env);
  if (engine.kind === 'Docker' && engine.rootless) {
    const message = 'Under rootless Docker only root in a container can write to your files.';
    throw new DroverError('sandbox-unsafe', message, 'Use rootless Podman: set DROVER_CONTAINER_ENGINE=podman.');
  }
  const label = `drover.sandbox=${randomUUID()}`;
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'drover-')));
  const dismissWarden = await startWarden(engine, label, folder);
  const image = env.DROVER_SANDBOX_IMAGE;
  try {
    const [root] = await Promise.all([
      image ? imageRoot(engine, image) : machineRoot(engine, hidden, folder),
      collectAbandoned(engine, isDead),
    ]);
    const loans = process.getuid?.() === 0 ? new Loans(join(folder, LOANS_FILE)) : undefined;
    const setting = { engine, root, folder, loans, labels: [label, `${OWNER_LABEL}=${owner}`] };
    const running = new Map<AbortController, Promise<CommandResult>>();
    return {
      name: 'container',
      detail: `${engine.rootless ? 'rootless ' : ''}${engine.kind} ${engine.version}, ${image || "this machine's /usr"}`,
      isolates: true,
      run(given) {
        const own = new AbortController();
        // Not `AbortSignal.any`, under which Node 20 can collect a timeout's signal before it fires.
        const abort = (): void => own.abort(given.signal?.reason);
        given.signal?.addEventListener('abort', abort);
        if (given.signal?.aborted) abort();
        const result = withForwards({ ...given, signal: own.signal }, (command) => runIn(setting, command));
        running.set(own, result);
        return result.finally(() => {
          running.delete(own);
          given.signal?.removeEventListener('abort', abort);
        });
      },
      async close() {
        for (const own of running.keys()) own.abort(new Error('The sandbox is closed.'));
        await Promise.allSettled(running.values());
        await dismissWarden();
      },
    };
  } catch (error) {
    await dismissWarden();
    if (error instanceof DroverError) throw error;
    throw new DroverError('sandbox-missing', messageOf(error), `See that ${engine.kind} works for this user.`);
  }
}

async function runIn(
  { engine, root, labels, folder, loans }: Setting,
  command: SandboxCommand,
): Promise<CommandResult> {
  const { limits, network } = command;
  const bounds: Bounds = {
    uid: process.getuid?.() || BORROWER,
    gid: loans ? BORROWER : (process.getgid?.() ?? BORROWER),
    memoryBytes: Math.floor(limits.memoryBytes),
    // Docker refuses more cores than there are.
    cpus: Math.min(limits.cpus ?? DEFAULT_CPUS, engine.cores),
    processes: limits.processes ?? DEFAULT_PROCESSES,
  };
  const name = `drover-${randomUUID()}`;
  const own = join(folder, name);
  try {
    const { mounts, given } = await viewFor(command, root, bounds, own);
    const container = { name, labels, network, bounds, mounts, image: root.image };
    const run = (): Promise<CommandResult> => runContainer(engine, container, command);
    return await (loans ? loans.during(given, run) : run());
  } finally {
    await rm(own, { recursive: true, force: true });
  }
}
