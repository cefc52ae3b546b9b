import { ChevronRight } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { visible } from './format.ts';

interface CardProps {
  title: string;
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, className = '', children }: CardProps): ReactNode {
  const id = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside && <div className="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

/** What it holds is made, and fetched, only while it is open. */
export function Fold({
  summary,
  open = false,
  children,
}: {
  summary: ReactNode;
  open?: boolean;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(open);
  return (
    <details className="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        {summary}
      </summary>
      {isOpen && children}
    </details>
  );
}

/** Text that somebody else wrote, with its lines as they are. */
export function Verbatim({ text }: { text: string }): ReactNode {
  return <pre className="verbatim">{visible(text)}</pre>;
}
