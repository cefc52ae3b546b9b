/** Where a repository is, however that was spelt: in lower case, with no scheme, user, port or `.git`. */
export interface Address {
  host?: string;
  /** With a leading slash only for a folder on this machine. */
  path: string;
}

export interface Mention extends Address {
  /** As the ticket has it. */
  text: string;
}

const WITH_HOST =
  /^(?:[a-z+]+:\/\/(?:[^/@]*@)?([^/:]+)(?::\d+)?|[\w.-]+@([\w.-]+):|([\w-]+(?:\.[\w-]+)+)(?::\d+)?(?=\/))(.*)$/;
const LINK = /\[([^[\]\n]{0,500})\]\(<?([^\s()<>]{1,2000})>?\)/g;
const REPO_LINE = /^[\s>#*_+-]{0,20}repo(?:s|sitory|sitories)?[*_ ]{0,5}:(.*)$/gim;
/** Logs and settings that people paste name all kinds of repositories. */
const CODE_BLOCK = /^ *```[^`\n]*\n[\s\S]*?(^ *```|$(?![\s\S]))/gm;
const MAX_WORD_LENGTH = 2000;

export function addressOf(spelling: string): Address {
  const text = spelling.toLowerCase().replace(/^file:\/\//, '');
  const [, ...parts] = WITH_HOST.exec(text) ?? [];
  const host = (parts[0] ?? parts[1] ?? parts[2])?.replace(/^www\./, '');
  const path = host ? (parts[3] ?? '').replace(/^\//, '') : text;
  return { host, path: path.replace(/(\.git)?\/?([?#].*)?$/, '') };
}

/** What each `Repo:` line lists. Plain words after a name, such as "(the old one)", are left out. */
export function declaredIn(markdown: string): Mention[] {
  return [...plain(markdown).matchAll(REPO_LINE)].flatMap(([, value = '']) =>
    value
      .split(/[,;&+]|\s(?:and|or)\s/i)
      .flatMap((item) => wordsOf(item).filter(({ path }, index) => index === 0 || path.includes('/'))),
  );
}

/** Whatever could be a repository: a URL, a path or `acme/api`. A bare word never is. */
export function mentionsIn(markdown: string): Mention[] {
  return wordsOf(plain(markdown)).filter(({ path }) => path.includes('/'));
}

/** Linear escapes punctuation, and makes a link of whatever looks like a host, even `chart.js`. */
function plain(markdown: string): string {
  const unlinked = (_: string, text: string, url: string): string => {
    if (url.replace(/^https?:\/\/|^mailto:/, '') === text) return text;
    // A reader sees the text, which may name another repository than the link leads to.
    return ` ${url} ${/^\S*$/.test(text) && text.includes('/') ? text : ''} `;
  };
  return markdown
    .replace(CODE_BLOCK, '')
    .replace(/\\([^\w\s]|_)/g, '$1')
    .replace(LINK, unlinked);
}

function wordsOf(text: string): Mention[] {
  return text
    .split(/[\s[\]()<>"'`*,;|‘’“”]+/)
    .filter((word) => word.length <= MAX_WORD_LENGTH)
    .map((word) => word.replace(/^_(.+)_(?=[.:!?]*$)/, '$1').replace(/[.:!?]+$/, ''))
    .filter((word) => /\w/.test(word))
    .map((word) => ({ ...addressOf(word), text: word }));
}
