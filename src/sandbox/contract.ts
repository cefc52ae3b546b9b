import { afterAll, beforeAll, describe } from 'vitest';
import { commandContract } from './contract/commands.ts';
import { isolationContract } from './contract/isolation.ts';
import { limitContract } from './contract/limits.ts';
import { type Place, placeIn } from './contract/place.ts';
import type { Sandbox } from './sandbox.ts';

interface ContractOptions {
  /** False for a sandbox that promises a built environment and the limits only. */
  isolates?: boolean;
  /** An address of this machine for the test's listener. Give one that the sandbox could route to, were it open. */
  listenOn?: string;
}

/** What every sandbox promises. Each test has checkouts of its own, and all share the one sandbox. */
export function sandboxContract(
  open: () => Sandbox | Promise<Sandbox>,
  { isolates = true, listenOn = '127.0.0.1' }: ContractOptions = {},
): void {
  describe('the contract of a sandbox', () => {
    let sandbox: Sandbox | undefined;
    beforeAll(async () => {
      sandbox = await open();
    });
    afterAll(() => sandbox?.close?.());
    const place = (): Place => placeIn(sandbox as Sandbox);

    describe('commands', () => commandContract(place));
    describe('limits', () => limitContract(place));
    if (isolates) describe('isolation', () => isolationContract(place, listenOn));
  });
}
