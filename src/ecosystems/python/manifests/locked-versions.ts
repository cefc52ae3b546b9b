import { normalName } from '../syntax/requirement.ts';
import { listAt, parseToml, textAt, textsAt, valueAt } from '../syntax/toml-values.ts';

interface Locked {
  name: string;
  version: string;
  /** Where a package is locked at several versions: this one is for those who meet any of these. */
  markers: string[];
}

/** The packages of a uv.lock or poetry.lock, without the workspace's own. */
export function lockedVersions(text: string, file: string): Locked[] {
  return listAt(parseToml(text, file), 'package').flatMap((item) => {
    const [name, version] = [textAt(item, 'name'), textAt(item, 'version')];
    if (!name || !version || valueAt(item, 'source', 'editable') || valueAt(item, 'source', 'virtual')) return [];
    return [
      {
        name: normalName(name),
        version,
        markers: [...textsAt(item, 'resolution-markers'), ...textsAt(item, 'markers')],
      },
    ];
  });
}
