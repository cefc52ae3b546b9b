import picomatch from 'picomatch';

/** A glob that starts with `!` excludes. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const ignore = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const matches = picomatch(wanted, { dot: true, ignore });
  return (path) => matches(path);
}
