import type { Finding } from '../../../../model/finding.ts';
import type { Dependencies } from '../../../dependencies.ts';
import type { Remedy } from './remedies.ts';

interface Target {
  dependencies: Pick<Dependencies, 'change'>;
  report(finding: Finding): void;
}

/** A remedy in the shape that a rule offers. */
export function asFix({ summary, kind, changes, finding }: Omit<Remedy, 'breaking'>) {
  const apply = async (repo: Target): Promise<void> => {
    await repo.dependencies.change(changes);
    if (finding) repo.report(finding);
  };
  return { summary, kind, apply };
}
