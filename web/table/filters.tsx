import { ChevronDown, Search, User, X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { Overview } from '../api/shapes.ts';
import { Risk, STATUSES, StatusBadge } from '../parts/badges.tsx';
import { figure, visible } from '../parts/format.ts';
import { href, type Params, useRoute } from '../shell/route.ts';

const NO_FILTERS: Params = { status: [], risk: [], owner: [], mine: [], cause: [], search: [] };

const TYPING_MS = 150;

export const isFiltered = (params: URLSearchParams): boolean =>
  Object.keys(NO_FILTERS).some((name) => params.has(name));

/** From the address itself, since a change may be only a moment behind another. */
function withChanges(changes: Params): string {
  const [path = '', ...query] = location.hash.slice(1).split('?');
  return href(path, changes, new URLSearchParams(query.join('?')));
}

export function MineToggle(): ReactNode {
  const mine = useRoute().params.get('mine') === 'true';
  return (
    <button
      type="button"
      className="button"
      aria-pressed={mine}
      onClick={() => location.assign(withChanges({ mine: mine ? [] : 'true' }))}
    >
      <User />
      My rows
    </button>
  );
}

export function Filters({ overview }: { overview: Overview | undefined }): ReactNode {
  const { params } = useRoute();
  const cause = params.get('cause');
  const statuses = STATUSES.map((value) => ({
    value,
    label: <StatusBadge status={value} />,
    count: overview?.statuses[value],
  }));
  const risks = [1, 2, 3, 4, 5, 0].map((level) => ({
    value: String(level),
    label: level > 0 ? <Risk level={level} /> : 'Unscored',
    count: overview?.risks[level],
  }));
  const owners = [...new Set([...params.getAll('owner'), ...(overview?.owners ?? [])])];
  return (
    <search className="filters">
      <SearchBox />
      <Picker name="status" title="Status" options={statuses} />
      <Picker name="risk" title="Risk" options={risks} />
      {owners.length > 0 && (
        <Picker name="owner" title="Owner" options={owners.map((value) => ({ value, label: visible(value) }))} />
      )}
      <MineToggle />
      {cause && (
        <a className="button chosen" href={href('/rows', { cause: [] }, params)} title="Show every cause">
          <span>Cause: {visible(cause)}</span>
          <X />
        </a>
      )}
      {isFiltered(params) && (
        <a className="button quiet" href={href('/rows', NO_FILTERS, params)}>
          Clear
        </a>
      )}
    </search>
  );
}

function SearchBox(): ReactNode {
  const inUrl = useRoute().params.get('search') ?? '';
  /** What is typed, until the address has it. */
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  if (typed === inUrl) setTyped(undefined);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => location.replace(withChanges({ search: typed || [] })), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => {
    function onSlash(event: KeyboardEvent): void {
      if (event.key !== '/' || (event.target as Element).closest('input:not([type=checkbox]), dialog')) return;
      event.preventDefault();
      input.current?.select();
    }
    addEventListener('keydown', onSlash);
    return () => removeEventListener('keydown', onSlash);
  }, []);
  return (
    <div className="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search rows"
        maxLength={200}
        value={typed ?? inUrl}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key }) =>
          (key === 'Enter' || key === 'ArrowDown') && document.querySelector<HTMLElement>('[role=grid]')?.focus()
        }
      />
      <kbd>/</kbd>
    </div>
  );
}

interface PickerProps {
  name: string;
  title: string;
  options: readonly { value: string; label: ReactNode; count?: number }[];
}

function Picker({ name, title, options }: PickerProps): ReactNode {
  const chosen = useRoute().params.getAll(name);
  const [id, button] = [useId(), useRef<HTMLButtonElement>(null)];
  const toggle = (value: string): void =>
    location.assign(
      withChanges({ [name]: chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value] }),
    );
  return (
    <>
      <button ref={button} type="button" className={chosen.length > 0 ? 'button chosen' : 'button'} popoverTarget={id}>
        <span>
          {chosen.length > 0
            ? `${title}: ${chosen.length > 2 ? `${chosen.length} chosen` : visible(chosen.join(', '))}`
            : title}
        </span>
        <ChevronDown />
      </button>
      <fieldset
        id={id}
        popover="auto"
        className="picker"
        aria-label={title}
        onBeforeToggle={({ currentTarget }) => placeUnder(currentTarget, button.current)}
      >
        {options.map(({ value, label, count }) => (
          <label key={value}>
            <input type="checkbox" checked={chosen.includes(value)} onChange={() => toggle(value)} />
            {label}
            {count !== undefined && <span className="muted">{figure(count)}</span>}
          </label>
        ))}
      </fieldset>
    </>
  );
}

function placeUnder({ style }: HTMLElement, anchor: HTMLElement | null): void {
  const { left = 0, bottom = 0 } = anchor?.getBoundingClientRect() ?? {};
  style.top = `${bottom + 4}px`;
  style.left = `min(${left}px, 100vw - var(--picker-width) - 8px)`;
}
