import { hasNoExtension, NODE_SHEBANG } from './node-scripts.ts';

export const CODE_FILE = /\.([cm]?[jt]s|[jt]sx|vue|svelte|coffee)$/;

const SCRIPT = /(?<=<script\b[^>]{0,500}>)([\s\S]*?)(?=<\/script>)/;
const COFFEE_COMMENT = /^[ \t]*###(?!#)[\s\S]*?###|(?<=^|\s)#(?!\{).*/gm;
const COFFEE_LOAD = /^\s*([\w$]+|\{[\w$\s,:]*\})\s*=\s*require[\s(]*(['"][^'"]+['"])\)?((?:\.\w+)*)\s*$/;
/** A string, or a chain of names with the string that it is called with. */
const COFFEE_TOKEN =
  /'[^']*'|"[^"]*"|(?<![\w$.@])((?:require\(['"][\w:/]+['"]\)|[a-z_$][\w$]*)(?:\.\w+)*)(?:[ (]('[\w-]*'|"[\w-]*"))?(\?|\s*[:=](?!=))?/gi;
const COFFEE_WORD =
  /^(if|else|for|in|do|while|switch|try|catch|finally|return|throw|new|class|extends|typeof|delete|break|continue|instanceof|import|export|default|await|yield|super)$/;

/** The JavaScript in a file, with every line where it was. Nothing for a file that holds none. */
export function scriptOf(path: string, text: string): string | undefined {
  if (/\.d\.[cm]?ts$/.test(path)) return undefined;
  if (path.endsWith('.coffee')) return text.replace(COFFEE_COMMENT, blank).split('\n').map(coffeeLine).join('\n');
  if (/\.(vue|svelte)$/.test(path)) {
    const parts = text.split(SCRIPT);
    return parts.map((part, index) => (index % 2 === 1 ? part : blank(part))).join('');
  }
  const isBare = hasNoExtension(path) && !text.startsWith('#!');
  return CODE_FILE.test(path) || path.endsWith('.snap') || NODE_SHEBANG.test(text) || isBare ? text : undefined;
}

function blank(text: string): string {
  return text.replace(/[^\n]/g, '');
}

/** There is no grammar for CoffeeScript, so a line is cut down to what it loads and the names that it uses. */
function coffeeLine(line: string): string {
  const [, target, module, members] = COFFEE_LOAD.exec(line) ?? [];
  if (target) return `var ${target} = require(${module})${members};`;
  const uses = [...line.matchAll(COFFEE_TOKEN)].map(([, chain, argument = '', testedOrSet]) =>
    chain && !testedOrSet && !COFFEE_WORD.test(chain) ? `${chain}(${argument});` : '',
  );
  return uses.join('');
}
