import type { KeyboardEvent, ReactNode } from 'react';

export interface Choice {
  name: string;
  icon?: ReactNode;
  choose(): unknown;
}

interface Props {
  label: string;
  choices: readonly Choice[];
  warning?: string;
  onClose(): void;
}

/** No item has the focus at first, so that a second Enter chooses nothing. */
function takeFocus(menu: HTMLElement | null): void {
  menu?.focus();
  menu?.parentElement?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

export function ChoiceMenu({ label, choices, warning, onClose }: Props): ReactNode {
  function move(event: KeyboardEvent<HTMLElement>): void {
    event.stopPropagation();
    if (event.key === 'Escape') onClose();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const items = [...event.currentTarget.querySelectorAll('button')];
    const at = items.indexOf(document.activeElement as HTMLButtonElement);
    items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length)?.focus();
  }
  return (
    <div className="popover">
      {warning && (
        <p className="note" data-tone="review" role="alert">
          {warning}
        </p>
      )}
      <div
        ref={takeFocus}
        role="menu"
        aria-label={label}
        tabIndex={-1}
        onKeyDown={move}
        onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || onClose()}
      >
        {choices.map(({ name, icon, choose }) => (
          <button
            key={name}
            type="button"
            role="menuitem"
            tabIndex={-1}
            onClick={(event) => {
              event.stopPropagation();
              choose();
            }}
          >
            {icon}
            {name}
          </button>
        ))}
      </div>
    </div>
  );
}
