import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { DroverError } from '../../../model/errors.ts';
import type { SandboxCommand } from '../../sandbox.ts';
import { asBytes, isWithin, nearest, sourceIn, type Tree, type View } from './view.ts';

/** These come from the image. */
const SYSTEM = /^\/(usr|bin|sbin|lib|lib32|lib64|etc|proc|sys|dev)(\/|$)/;

export interface HostView extends View {
  /** Top-level folders that the pod must have as volumes, since its root is read-only. */
  volumes: string[];
  /** What the command is to find in the image. */
  fromImage: string[];
  /** The same for commands that may write to the same folders. */
  rights: string;
}

type Paths = Pick<SandboxCommand, 'tmp' | 'writable' | 'readOnly'>;

const volumeOf = (path: string): string => path.split('/', 2).join('/');

const realOf = (path: string): string => realpathSync.native(path, 'latin1');

/** `unshared` names caches that a command finds empty, and whose new content is dropped. */
export function hostView(command: Paths, unshared: readonly string[] = []): HostView {
  const writable = command.writable.map((path) => resolve(path));
  const readOnly = command.readOnly.filter((path) => existsSync(path)).map((path) => resolve(path));
  const misplaced = writable.find((path) => SYSTEM.test(path) || path === '/');
  if (misplaced) {
    const message = `A command needs to write to ${misplaced}, which is read-only in a pod.`;
    throw new DroverError('sandbox-path', message, 'Set DROVER_CACHE to a folder outside /usr and /etc.');
  }
  const shown = [...writable, ...readOnly].filter((path) => !SYSTEM.test(path));
  const sent = shown.filter((path) => !unshared.includes(path) && path !== '/tmp').sort((a, b) => a.length - b.length);

  const trees: Tree[] = [];
  // A path inside a tree is never resolved, since a command may have left a link there.
  for (const path of sent)
    if (!nearest(trees, asBytes(path))) trees.push({ path: asBytes(path), source: realOf(path) });
  const tmp = asBytes(command.tmp);
  const aroundTmp = nearest(trees, tmp);
  trees.push({ path: '/tmp', source: aroundTmp ? sourceIn(aroundTmp, tmp) : realOf(command.tmp) });

  const mounts = sent.map((path) => ({ path: asBytes(path), writable: !readOnly.includes(path) }));
  if (aroundTmp && !isWithin(aroundTmp.path, tmp)) mounts.push({ path: tmp, writable: true });
  const isOutermost = (path: string): boolean => writable.every((other) => other === path || !isWithin(path, other));
  return {
    trees,
    mounts: [...mounts, { path: '/tmp', writable: true }],
    volumes: [...new Set(['/tmp', ...shown.map(volumeOf)])],
    rights: JSON.stringify([...new Set(writable.filter(isOutermost))].sort()),
    fromImage: readOnly.filter((path) => SYSTEM.test(path)),
  };
}
