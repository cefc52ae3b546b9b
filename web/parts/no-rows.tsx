import { Sprout } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty } from './loaded.tsx';

export function NoRows(): ReactNode {
  return (
    <Empty icon={Sprout} title="No rows yet" level={2}>
      <p>Start a migration in the folder of this board, and its rows appear here as they move.</p>
      <pre className="verbatim">{'drover demo\ndrover run node-upgrade --to 24 --dry-run ~/code/*'}</pre>
    </Empty>
  );
}
