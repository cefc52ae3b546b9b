import { isWithin } from '../model/paths.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { Adapter } from './part.ts';

/** Of a language's projects, those that build something in these folders. `folders` are all that hold a manifest. */
export async function rootsInScope(
  adapter: Adapter,
  checkout: Checkout,
  { roots, folders, scope }: Record<'roots' | 'folders' | 'scope', readonly string[]>,
): Promise<string[]> {
  const nearest = scope.flatMap((folder) => folders.findLast((dir) => isWithin(dir, folder)) ?? []);
  const wanted = folders.filter((dir) => nearest.includes(dir) || scope.some((folder) => isWithin(folder, dir)));
  const found = new Set(wanted.filter((dir) => roots.includes(dir)));
  let members = wanted.filter((dir) => !found.has(dir));
  // A workspace may lie beside its members, so only the adapter can say whose they are.
  for (const root of roots) {
    if (members.length === 0) break;
    const apart = await adapter.roots(checkout, [root, ...members]);
    const others = members.filter(
      (member) => apart.includes(member) || members.some((other) => apart.includes(other) && isWithin(other, member)),
    );
    if (others.length < members.length) found.add(root);
    members = others;
  }
  return roots.filter((root) => found.has(root));
}
