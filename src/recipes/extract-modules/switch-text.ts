import { isTypeScript, type Node, programOf, walk } from 'drover/toolkit';
import { Manner, nameOf, renamed } from './manner.ts';
import { switchedExportsOf } from './module-exports.ts';

export interface Original {
  path: string;
  text: string;
  isModule: boolean;
  /** Whether a specifier names a file behind the same flag. */
  isOwn?(specifier: string): boolean;
}

const RESERVED =
  /^(default|break|case|catch|class|const|continue|debugger|delete|do|else|enum|export|extends|false|finally|for|function|if|import|in|instanceof|new|null|return|super|switch|this|throw|true|try|typeof|var|void|while|with|yield|let|static|await|implements|interface|package|private|protected|public|arguments|eval)$/;

/** The index that chooses. Each export is chosen by itself, so that a bundler can still drop those that nobody uses. */
export function switchText(
  { path, text, isModule, isOwn }: Original,
  to: { flag: string; legacy: string; moved: string },
): string {
  const manner = new Manner(text);
  const [flag, legacy, moved] = [to.flag, to.legacy, to.moved].map((specifier) => manner.string(specifier));
  const head = [...directivesOf(path, text), '// Until the flag is removed, make any change in both implementations.'];
  if (!isModule) {
    return manner.file(
      ...head,
      `if (require(${flag}).isMoved) {`,
      `  module.exports = require(${moved});`,
      '} else {',
      `  module.exports = require(${legacy});`,
      '}',
    );
  }
  const { switched, shared, types, hasStar } = switchedExportsOf(path, text, isOwn);
  const taken = new Set(switched.map(({ name }) => name));
  const fresh = (name: string): string => (taken.size < taken.add(name).size ? name : fresh(`${name}_`));
  const [old, current, isMoved] = [fresh('legacy'), fresh('moved'), fresh('isMoved')];
  const chosen = switched.flatMap(({ name, type }) => {
    const isPlain = nameOf(name) === name && !RESERVED.test(name);
    const local = isPlain ? name : fresh('chosen');
    const member = nameOf(name) === name ? `.${name}` : `[${manner.string(name)}]`;
    const choice = `${isMoved} ? ${current}${member} : ${old}${member}`;
    const [parameters, passed] = typeParametersOf(type, text);
    const prefix = isPlain ? 'export ' : '';
    return [
      `${prefix}const ${local} = ${isTypeScript(path) ? `(${choice}) as typeof ${old}${member}` : choice};`,
      isTypeScript(path) && type !== undefined && `${prefix}type ${local}${parameters} = ${old}${member}${passed};`,
      !isPlain && (name === 'default' ? `export default ${local};` : `export { ${renamed(local, name)} };`),
    ];
  });
  // In a cycle, one file may have nothing to choose.
  const taking = (clause: string): string => (switched.length > 0 ? `${clause} from ` : '');
  return manner.file(
    ...head,
    `import ${taking(`* as ${old}`)}${legacy};`,
    `import ${taking(`* as ${current}`)}${moved};`,
    `import ${taking(`{ ${renamed('isMoved', isMoved)} }`)}${flag};`,
    '',
    hasStar && `export * from ${legacy};`,
    shared.length > 0 && `export { ${shared.map(nameOf).join(', ')} } from ${legacy};`,
    types.length > 0 && `export type { ${types.map(nameOf).join(', ')} } from ${legacy};`,
    ...chosen,
  );
}

/** A file that only passes another on. */
export function stubText({ path, text, isModule }: Original, to: string): string {
  const manner = new Manner(text);
  const from = manner.string(to);
  if (!isModule) return manner.file(`module.exports = require(${from});`);
  const { switched, shared, types, namespaces, hasStar } = switchedExportsOf(path, text);
  const values = [...switched.map(({ name }) => name), ...shared, ...namespaces];
  const hasNamed = hasStar || [...values, ...types].some((name) => name !== 'default');
  return manner.file(
    hasNamed && `export * from ${from};`,
    values.includes('default') && `export { default } from ${from};`,
    types.includes('default') && `export type { default } from ${from};`,
    !hasNamed && values.length + types.length === 0 && `import ${from};`,
  );
}

/** Such as `'use client'`, which tells a bundler where the switch itself must run. */
function directivesOf(path: string, text: string): string[] {
  return programOf(path, text).body.flatMap((node) => (Object(node).directive ? text.slice(node.start, node.end) : []));
}

/** A constraint or a default that names another type cannot be repeated here, and gives way to `any`. */
function typeParametersOf(declaration: Node | undefined, text: string): [declared: string, passed: string] {
  const params: (Node & { type: 'TSTypeParameter' })[] = Object(declaration).typeParameters?.params ?? [];
  if (params.length === 0) return ['', ''];
  const own = params.map(({ name }) => name.name);
  const each = params.map((param) => {
    const { name, constraint, default: fallback } = param;
    let standsAlone = true;
    walk(param, (node) => {
      if (node.type === 'TSTypeQuery' || (node.type === 'TSTypeReference' && !own.includes(Object(node.typeName).name)))
        standsAlone = false;
    });
    if (standsAlone) return [text.slice(name.start, param.end), name.name];
    return [name.name + (fallback ? ' = any' : ''), constraint ? `${name.name} & any` : name.name];
  });
  return [`<${each.map(([declared]) => declared).join(', ')}>`, `<${each.map(([, passed]) => passed).join(', ')}>`];
}
