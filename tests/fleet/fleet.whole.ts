import { EVERY_FAULT } from './faults.ts';
import { kindsOf } from './kinds.ts';
import { fleetStory } from './story.ts';

const SIZE = Number(process.env.DROVER_TEST_REPOSITORIES ?? 527);

fleetStory({ kinds: kindsOf(SIZE), planned: EVERY_FAULT, leaseSeconds: 15 });
