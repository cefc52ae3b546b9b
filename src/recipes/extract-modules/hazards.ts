import type { Finding } from 'drover';
import { isSource, isStylesheet, type Link, programOf, reachedFrom, targetOf } from 'drover/toolkit';
import { isTest } from './found-by-path.ts';
import { isAmong, switchedExportsOf } from './module-exports.ts';
import { type Traits, traitsOf } from './module-traits.ts';
import type { Monolith } from './monolith.ts';
import type { Packed } from './parcel.ts';

interface Assessment {
  /** Otherwise the old path only passes the package's module on. */
  flagged: boolean;
  findings: Finding[];
}

const MOST_SEARCHED = 200;
const BOTH = 'An ES module cannot import on a condition, so a flag would load both implementations';

/** Whether the files can lie behind a flag, and what a reviewer must know if they do or do not. */
export async function assess(monolith: Monolith, files: readonly string[]): Promise<Assessment> {
  const { repo, graph } = monolith;
  const traitsAt = async (path: string): Promise<Traits> => {
    const text = await repo.read(path);
    return traitsOf(text, programOf(path, text));
  };
  async function statefulBelow(path: string | undefined): Promise<string | undefined> {
    const closure = [...reachedFrom(path ? [path] : [], (each) => loadedBy(monolith, each))].filter(isSource);
    for (const each of closure.filter((other) => !files.includes(other))) {
      const { state, hasHiddenState } = await traitsAt(each);
      if (state.length > 0 || hasHiddenState) return each;
    }
    return undefined;
  }

  const bars: Finding[] = [];
  const notes: Finding[] = [];
  let hasCode = false;
  for (const file of files) {
    const text = await repo.read(file);
    const { state, reassigned, located, calledAtLoad, usesCommonJs } = await traitsAt(file);
    const bar = (code: string, why: string, line?: number): unknown =>
      bars.push({
        code,
        file,
        line,
        risk: 4,
        needsPerson: true,
        message: `${why} So it moves with no flag, at once for everybody.`,
      });
    if (located) bar('location-dependent', `It uses ${located.text}, which differs in any other folder.`, located.line);
    if (state.length > 0) {
      const message = `It keeps state in ${state.join(', ')}. The flag is read once, so only one copy is ever used.`;
      notes.push({ code: 'module-state', file, message });
    }
    if (monolith.isModule(file) !== monolith.isModule(files[0] ?? ''))
      bar('mixed-modules', 'Its cycle mixes ES modules and CommonJS.');
    if (!monolith.isModule(file)) {
      hasCode = true;
      continue;
    }
    if (usesCommonJs) bar('mixed-modules', 'It is an ES module that also exports as CommonJS does.');
    if (reassigned.length > 0)
      bar(
        'reassigned-export',
        `It assigns to its export ${reassigned.join(', ')} later, which a switch would not pass on.`,
      );
    const [effect] = graph.effectsOf(file);
    if (effect) bar('load-effect', `${BOTH}, and run this twice: ${effect.text}`.replace(/\.?$/, '.'), effect.line);
    for (const specifier of effect ? [] : calledAtLoad) {
      const stateful = await statefulBelow(targetOf({ leads: graph.resolve(file, specifier) }));
      if (stateful)
        bar(
          'load-effect',
          `${BOTH}, and each calls ${specifier} as it loads, which may change the state in ${stateful}.`,
        );
    }
    const { switched, namespaces, starsOfOwn } = switchedExportsOf(file, text, isAmong(monolith, file, files));
    if (starsOfOwn)
      bar(
        'cycle-reexport',
        'It passes on all of another file of its cycle, which a switch cannot choose name by name.',
      );
    if (namespaces.length > 0)
      bar(
        'namespace-export',
        `It exports the namespace ${namespaces.join(', ')}, whose types a switch cannot pass on.`,
      );
    hasCode ||= switched.length > 0;
  }
  if (bars.length > 0) return { flagged: false, findings: bars };
  if (!hasCode) {
    const message = 'It exports only types, literals and what it imports, so a flag would have nothing to choose.';
    return { flagged: false, findings: [{ code: 'no-flag', message }] };
  }
  const evaluated: Finding = monolith.isModule(files[0] ?? '')
    ? {
        code: 'both-evaluated',
        message:
          'An ES module cannot import on a condition, so both implementations load. Neither was seen to do anything as it loads.',
      }
    : { code: 'one-evaluated', message: 'Only the implementation that the flag chooses is loaded.' };
  return { flagged: true, findings: [evaluated, ...notes] };
}

const isEager = ({ kind, how }: Link): boolean => kind === 'runtime' && how !== 'dynamic' && how !== 'url';

function loadedBy({ graph }: Monolith, path: string): string[] {
  return graph.files.get(path)?.links.flatMap((link) => (isEager(link) && targetOf(link)) || []) ?? [];
}

/** The plan looks only at a barrel and what it passes on. This looks for any effect that an entry would no longer get. */
export function lostEffects(monolith: Monolith, files: readonly string[], { seesThrough, loads }: Packed): Finding[] {
  if (!seesThrough) return [];
  const { graph } = monolith;
  const before = (path: string): string[] => loadedBy(monolith, path);
  const after = (path: string): Iterable<string> => (files.includes(path) ? loads : before(path));
  const kept = reachedFrom(files, after);
  const hasEffect = (path: string): boolean =>
    isStylesheet(path) ||
    graph.effectsOf(path).length > 0 ||
    Boolean(graph.files.get(path)?.links.some(({ bare, leads }) => bare && leads.type !== 'file'));
  const dropped = [...reachedFrom(files, before)].filter((path) => !kept.has(path) && hasEffect(path));
  const importers = (path: string): string[] =>
    monolith.importersOf(path).flatMap((each) => (each.link.kind === 'runtime' && !isTest(each.path) ? each.path : []));
  const entries =
    dropped.length > 0 ? [...reachedFrom(files, importers)].filter((path) => importers(path).length === 0) : [];
  // What a lazy chunk on the way loads is there by the time that these files are.
  const ancestors = reachedFrom(files, importers);
  const onTheWay = (path: string): string[] => [
    ...after(path),
    ...(graph.files
      .get(path)
      ?.links.flatMap((link) =>
        link.how === 'dynamic' && ancestors.has(targetOf(link) ?? '') ? String(targetOf(link)) : [],
      ) ?? []),
  ];
  for (const entry of entries.slice(0, MOST_SEARCHED)) {
    const loaded = reachedFrom([entry], onTheWay);
    const lost = dropped.filter((path) => !loaded.has(path));
    if (lost.length === 0) continue;
    const message = `Its copy imports past a barrel, so ${entry} would no longer load ${lost.slice(0, 5).join(', ')}, for what that does as it loads.`;
    return [{ code: 'effect-lost', file: files[0], message, risk: 4, needsPerson: true }];
  }
  return [];
}
