import type { EcmaScriptModule, StaticImport } from 'oxc-parser';
import { isDeclaration, isTypeScript } from './file-kinds.ts';
import type { Exported, Facts, Import } from './graph.ts';
import { loadsIn } from './loads.ts';
import { emit, type Parsed, parse, programOf, SyntaxProblem } from './syntax.ts';

const IMPORT_CLAUSE = /^import (.+?) from "/gm;
/** With no type but a primitive one, so that the statement stands by itself. */
const CONSTANT =
  /^export const ([\w$]+)(?:: (?:string|number|boolean))? =\s+(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`$\\\n]*`|-?\d[\d._]*|true|false|null)(?: as const)?(?:;|\s*\n(?=\w|\/[/*]|(?![\s\S])))/gm;
/** Emitted code has one layout, so a pattern can count its branches once it has stepped over comments and strings. */
const BRANCH =
  /\/\/.*|\/\*.*?\*\/|"(?:[^"\\\n]|\\.)*"|(\b(?:if|for|while) \(|\bcase |\} catch | (?:&&|\|\||\?\?|\?)=? )/g;
const REFERENCE = /^\/\/\/\s*<reference\s+path=["']([^"']+)["']/gm;
const DECORATOR = /(?<=^|[\n\t(]|export |default |, )@\w/;
const SHOWN_LENGTH = 100;

/** All that the graph needs of one file. It depends on the text and the extension alone, so it can be cached. */
export function factsOf(path: string, text: string): Facts {
  const lines = text.split('\n').length;
  try {
    return { lines, ...read(path, text, parse(path, text, 'js')) };
  } catch (error) {
    if (!(error instanceof SyntaxProblem)) throw error;
    return { lines, complexity: 0, imports: [], exports: [], computed: [], isModule: false, error: error.message };
  }
}

// The syntax tree costs more to bring into JavaScript than all the rest, so the module record and the emitted code stand in.
function read(path: string, text: string, { result, dialect }: Parsed): Omit<Facts, 'lines'> {
  const record = result.module;
  const emitted = emit(path, text, dialect);
  const used = isTypeScript(path) ? importedBy(emitted) : undefined;
  const decorator = { legacy: true, emitDecoratorMetadata: true };
  const inMetadata = used && DECORATOR.test(emitted) ? importedBy(emit(path, text, dialect, { decorator })) : undefined;
  const imports = [
    ...record.staticImports.map((statement) => importOf(statement, text, used, inMetadata)),
    ...reexportsOf(record),
  ];
  if (text.startsWith('///') || text.includes('\n///')) {
    for (const [, file = ''] of text.matchAll(REFERENCE)) {
      imports.push({ how: 'type', use: 'type', specifier: file.startsWith('.') ? file : `./${file}` });
    }
  }

  const computed: string[] = [];
  const dynamic = record.dynamicImports.map(({ moduleRequest: { start, end } }) =>
    /^(['"])([^'"\\]*)\1$/.exec(text.slice(start, end)),
  );
  const needsTree =
    record.importMetas.length > 0 ||
    dynamic.includes(null) ||
    (text.includes('require') && /\brequire\s*[(./]/.test(text)) ||
    emitted.includes('export {} from') ||
    (text.match(/\bimport\s*\(/g)?.length ?? 0) > dynamic.length;
  if (!needsTree)
    for (const match of dynamic) imports.push({ how: 'dynamic', use: 'value', specifier: `${match?.[2]}` });
  for (const { how, specifier, node } of needsTree
    ? loadsIn(isTypeScript(path) ? programOf(path, text) : result.program)
    : []) {
    const isInRecord = how === 'import' && !(node.type === 'ExportNamedDeclaration' && node.specifiers.length === 0);
    if (isInRecord || how === 'mention') continue;
    const isErased = node.type === 'TSImportEqualsDeclaration' && !emitted.includes(`${node.id.name} = require(`);
    if (specifier !== undefined) imports.push({ how, specifier, use: how === 'type' || isErased ? 'type' : 'value' });
    else if (how !== 'url') computed.push(text.slice(node.start, Math.min(node.end, node.start + SHOWN_LENGTH)));
  }

  let complexity = 1;
  for (const [, branch] of emitted.matchAll(BRANCH)) if (branch) complexity++;
  return {
    ...{ complexity, computed, isModule: record.hasModuleSyntax, exports: exportsOf(record, text) },
    imports: isDeclaration(path) ? imports.map((each) => ({ ...each, use: 'type' })) : imports,
  };
}

function importedBy(emitted: string): Set<string> {
  const clauses = [...emitted.matchAll(IMPORT_CLAUSE)].map(([, clause]) => clause).join();
  return new Set(clauses.replace(/[^\s,{}]+ as /g, '').split(/[\s,{}]+/));
}

function importOf(statement: StaticImport, text: string, used?: Set<string>, inMetadata?: Set<string>): Import {
  const { entries, moduleRequest, start } = statement;
  const specifier = moduleRequest.value;
  const values = entries.filter(({ isType }) => !isType);
  const kept = values.filter(({ localName }) => used?.has(localName.value) ?? true);
  if (kept.length > 0) {
    const isWhole = kept.some(({ importName }) => String(importName.kind) === 'NamespaceObject');
    const names = isWhole ? undefined : kept.map(({ importName }) => importName.name ?? 'default');
    return { how: 'import', specifier, use: 'value', names };
  }
  const clause = text.slice(start, moduleRequest.start);
  if (/^import\s+type\b(?!\s*(,|from\s*$))/.test(clause)) return { how: 'import', specifier, use: 'type' };
  if (entries.length === 0 && !(used && clause.includes('{')))
    return { how: 'import', specifier, use: 'value', bare: true };
  const isMetadata = values.some(({ localName }) => inMetadata?.has(localName.value));
  return { how: 'import', specifier, use: isMetadata ? 'metadata' : 'unused' };
}

function reexportsOf({ staticExports, staticImports }: EcmaScriptModule): Import[] {
  // The record lists an imported name that is exported again under its import, which is counted already.
  const imports = new Set(staticImports.map(({ start }) => start));
  return staticExports.flatMap(({ start, entries }): Import[] => {
    const specifier = entries[0]?.moduleRequest?.value;
    if (specifier === undefined || imports.has(start)) return [];
    const values = entries.filter(({ isType }) => !isType);
    const isWhole = values.some(({ importName }) => importName.name === null);
    const names = isWhole ? undefined : values.map(({ importName }) => String(importName.name));
    return [{ how: 'reexport', specifier, names, use: values.length > 0 ? 'value' : 'type' }];
  });
}

function exportsOf({ staticExports }: EcmaScriptModule, text: string): Exported[] {
  const constants = new Set([...text.matchAll(CONSTANT)].map(([, name]) => name));
  return staticExports.flatMap(({ entries }) =>
    entries.map(({ exportName, importName, moduleRequest, isType }): Exported => {
      const name = exportName.name ?? (String(exportName.kind) === 'Default' ? 'default' : '*');
      const is = isType ? 'type' : constants.has(name) ? 'constant' : undefined;
      return { name, is, from: moduleRequest?.value, as: moduleRequest ? (importName.name ?? '*') : undefined };
    }),
  );
}
