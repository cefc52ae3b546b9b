import { commandsPage } from './commands.ts';
import { Declarations } from './declarations.ts';
import { routesPage } from './routes.ts';
import { exportsPage, migrationPage } from './types.ts';

/** The text that each generated page should have, by its path. It needs a build. */
export async function references(): Promise<Record<string, string>> {
  const declarations = new Declarations();
  return {
    'docs/reference/commands.md': commandsPage(),
    'docs/reference/migration.md': migrationPage(declarations),
    'docs/reference/exports.md': exportsPage(declarations),
    'docs/reference/routes.md': await routesPage(),
  };
}
