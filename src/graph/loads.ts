import { dottedName, type Node, type Program, stringOf, walk } from './syntax.ts';

/** A place where a file names a module. */
export interface Load {
  /** A `mention` loads nothing by itself, as in `jest.mock` or `require.resolve`. */
  how: 'import' | 'require' | 'dynamic' | 'type' | 'url' | 'mention';
  /** Absent where it is computed. */
  specifier?: string;
  /** The expression that gives the specifier. */
  source: Node;
  /** The statement or the call. */
  node: Node;
}

const MENTIONS =
  /^((jest|vi)\.(mock|doMock|unmock|doUnmock|dontMock|requireActual|requireMock|importActual|importMock|setMock|createMockFromModule|unstable_mockModule)|(t\.)?mock\.module|require\.resolve|import\.meta\.resolve|proxyquire|rewire|esmock)$/;
const MANY = /^(require\.context|import\.meta\.glob(Eager)?)$/;

export function loadsIn(program: Program): Load[] {
  const loads: Load[] = [];
  walk(program, (node) => {
    const [how, source, isPattern] = loadAt(node) ?? [];
    if (how && source) loads.push({ how, source, node, specifier: isPattern ? undefined : stringOf(source) });
  });
  return loads;
}

function loadAt(node: Node): [Load['how'], Node | null | undefined, boolean?] | undefined {
  switch (node.type) {
    case 'ImportDeclaration':
    case 'ExportAllDeclaration':
    case 'ExportNamedDeclaration':
      return ['import', node.source];
    case 'ImportExpression':
      return ['dynamic', node.source];
    case 'TSImportType':
      return ['type', node.source];
    case 'TSImportEqualsDeclaration':
      if (node.moduleReference.type !== 'TSExternalModuleReference') return undefined;
      return [node.importKind === 'type' ? 'type' : 'require', node.moduleReference.expression];
    case 'NewExpression':
      if (dottedName(node.callee) !== 'URL' || dottedName(node.arguments[1]) !== 'import.meta.url') return undefined;
      return ['url', node.arguments[0]];
    case 'CallExpression': {
      const callee = dottedName(node.callee) ?? '';
      if (callee === 'require' || callee === 'module.require') return ['require', node.arguments[0]];
      if (MANY.test(callee)) return ['dynamic', node.arguments[0], true];
      return MENTIONS.test(callee) ? ['mention', node.arguments[0]] : undefined;
    }
    default:
      return undefined;
  }
}
