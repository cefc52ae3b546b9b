import type { ReactNode } from 'react';
import type { RowDetail } from '../api/shapes.ts';
import { OutsideLink } from '../parts/badges.tsx';
import { Fold, Verbatim } from '../parts/card.tsx';
import { visible } from '../parts/format.ts';

/** What was asked for, as the agent got it. */
export function Ticket({ ticket }: { ticket: NonNullable<RowDetail['ticket']> }): ReactNode {
  return (
    <Fold
      summary={
        <span>
          <strong>{visible(ticket.identifier)}</strong> {visible(ticket.title)}
        </span>
      }
    >
      {ticket.description && <Verbatim text={ticket.description} />}
      <p>
        <OutsideLink url={ticket.url}>Open in Linear</OutsideLink>
      </p>
    </Fold>
  );
}
