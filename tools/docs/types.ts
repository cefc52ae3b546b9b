import ts from 'typescript';
import type { Migration } from '../../src/migration/definition.ts';
import { type Declarations, ENTRIES, type Field, textOf } from './declarations.ts';
import { code, page, seeAlso, table } from './markdown.ts';

const TOPICS: Partial<Record<keyof Migration, string>> = {
  ...{ targets: 'cli.md#targets', steps: 'migrations.md#steps', gates: 'migrations.md#gates', repair: 'repair.md' },
  ...{ stages: 'migrations.md#stages', kinds: 'migrations.md#kinds', ecosystems: 'ecosystems.md#in-a-migration' },
  ...{ checkpoint: 'model-steps.md#the-checkpoint', merge: 'merging.md#policy', ci: 'ci.md#settings' },
  ...{ pullRequest: 'pull-requests.md#options', owners: 'owners.md', notify: 'owners.md#slack-and-other-tools' },
  ...{ rollout: 'rollout.md', watch: 'after-merge.md', monday: 'monday.md', linear: 'linear.md' },
};

const fieldTable = (fields: readonly Field[]): string =>
  table(
    ['Field', 'Type', 'Meaning'],
    fields.map(({ name, type, comment }) => [code(name), type && code(type), comment]),
  );

export function migrationPage(declarations: Declarations): string {
  const migration = declarations.exportsOf('drover').get('Migration');
  const fields = (migration ? declarations.fieldsOf(migration, 2) : []).map((field) => {
    const topic = TOPICS[field.name.replace('?', '') as keyof Migration];
    return { ...field, comment: `${field.comment} ${seeAlso(topic)}`.trim() };
  });
  const intro = 'What [`defineMigration`](../migrations.md) takes. It refuses any other field, and flags win over all.';
  return page("A migration's fields", intro, fieldTable(fields));
}

export function exportsPage(declarations: Declarations): string {
  const sections = (Object.keys(ENTRIES) as (keyof typeof ENTRIES)[]).flatMap((entry) => {
    const all = [...declarations.exportsOf(entry)].sort(([a], [b]) => a.localeCompare(b, 'en'));
    const isInterface = (symbol: ts.Symbol): boolean => (symbol.flags & ts.SymbolFlags.Interface) !== 0;
    const others = all.flatMap(([, symbol]) => (isInterface(symbol) ? [] : symbol));
    const rows = others.map((symbol) => [
      (symbol.declarations ?? []).map((declaration) => code(textOf(declaration))).join('<br>'),
      declarations.commentOf(symbol),
    ]);
    const interfaces = all.filter(([, symbol]) => isInterface(symbol));
    return [
      `## ${code(entry)}`,
      table(['Export', 'Meaning'], rows),
      ...interfaces.flatMap(([name, symbol]) => [
        `### ${code(name)}`,
        declarations.commentOf(symbol),
        ...membersOf(
          declarations,
          symbol,
          name,
          interfaces.map(([other]) => other),
        ),
      ]),
    ];
  });
  return page('Exports', '`drover/toolkit` is unstable, and described only by its types.', ...sections);
}

/** What it inherits from another export is listed there. */
function membersOf(declarations: Declarations, symbol: ts.Symbol, name: string, exported: readonly string[]): string[] {
  if (name === 'Migration') return ['It has [a page of its own](migration.md).'];
  // A stage's `board` is exported under no name.
  const fields = declarations.fieldsOf(symbol, name === 'StageContext' ? 2 : 1);
  const bases = exported.filter((other) => other !== name && fields.some(({ owner }) => owner === other));
  return [
    bases.length > 0 ? `All of ${bases.map(code).join(' and ')}, and:` : '',
    fieldTable(fields.filter(({ owner = '' }) => !bases.includes(owner))),
  ];
}
