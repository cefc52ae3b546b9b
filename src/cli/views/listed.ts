import { ownersOf, type Row } from '../../model/row.ts';
import { signatureOfRow } from '../../repair/signature.ts';

export function listed(row: Row) {
  const { id, migration, target, status, reason, risk, branch, costUsd, pr, wave, health } = row;
  const owners = ownersOf(row);
  return {
    ...{ id, migration, target, status },
    reason: reason ? { code: reason.code, message: reason.message } : null,
    ...{ risk: risk ?? null, branch: branch ?? null, costUsd: costUsd ?? 0 },
    signature: signatureOfRow(row),
    // These are there only where they apply.
    pullRequest: pr?.number ? { number: pr.number, url: pr.address } : undefined,
    owners: owners.length > 0 ? owners : undefined,
    ...{ wave, health },
  };
}
