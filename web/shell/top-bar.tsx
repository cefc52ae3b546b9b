import { Contrast, LogOut } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useMigrations } from '../api/queries.ts';
import { figure } from '../parts/format.ts';
import { Logo } from './logo.tsx';
import { href, useRoute } from './route.ts';
import { useSession } from './session.ts';

const PAGES = { '/': 'Overview', '/rows': 'Rows', '/review': 'Review' };
const THEME_KEY = 'drover:theme';

export function TopBar({ live }: { live?: boolean }): ReactNode {
  const { path, params, migration } = useRoute();
  const { bearer, signOut } = useSession();
  const migrations = useMigrations() ?? [];
  const shown = migrations.filter(({ name }) => migration === undefined || name === migration);
  const questions = shown.reduce((sum, { statuses }) => sum + statuses.review, 0);
  const section = path.startsWith('/rows') ? '/rows' : path;
  return (
    <header className="top-bar">
      <a className="brand" href="#/">
        <Logo />
        Drover
      </a>
      <nav aria-label="Pages">
        {Object.entries(PAGES).map(([to, title]) => (
          <a key={to} href={href(to, { migration })} aria-current={section === to ? 'page' : undefined}>
            {title}
            {to === '/review' && questions > 0 && (
              <span className="count" data-tone="review">
                {figure(questions)}
              </span>
            )}
          </a>
        ))}
      </nav>
      {migrations.length > 1 && (
        <select
          aria-label="Migration"
          value={migration ?? ''}
          onChange={({ target }) => location.assign(href(section, { migration: target.value || undefined }, params))}
        >
          <option value="">All migrations</option>
          {migrations.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      <div className="account">
        <span className="live" role="status" data-tone={live ? 'merged' : live === false ? 'stuck' : undefined}>
          {live ? 'Live' : live === false ? 'Reconnecting…' : 'Connecting…'}
        </span>
        <span className="who">
          {bearer.name} <span className="muted">{bearer.role}</span>
        </span>
        <ThemeSwitch />
        <button type="button" className="button quiet" aria-label="Sign out" title="Sign out" onClick={signOut}>
          <LogOut />
        </button>
      </div>
    </header>
  );
}

/** Switching back to what the system has follows the system again. */
function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(() => localStorage.getItem(THEME_KEY) ?? '');
  useEffect(() => {
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem(THEME_KEY, theme);
  }, [theme]);
  const other = (): string => (matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark');
  const label = 'Switch between light and dark';
  return (
    <button
      type="button"
      className="button quiet"
      aria-label={label}
      title={label}
      onClick={() => setTheme(theme === other() ? '' : other())}
    >
      <Contrast />
    </button>
  );
}
