import { fleetStory } from './story.ts';

fleetStory({
  kinds: ['clean', 'clean', 'amended', 'broken', 'flaky', 'untested', 'conflicting', 'skipped'],
  planned: ['kill at open', 'gitea at open', 'postgres at push', 'freeze at merge'],
  leaseSeconds: 5,
});
