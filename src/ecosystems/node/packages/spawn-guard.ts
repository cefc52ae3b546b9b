import { shellQuoted } from '../../../model/shell-word.ts';

/** The exit status of a manager that the guard stopped. */
export const STOPPED_BY_GUARD = 87;

/** A shell that runs nothing. */
export const INERT_SHELL = '/usr/bin/true';

/**
 * Loaded into a manager while it can write to the shared cache and holds the user's tokens. With scripts off a
 * manager starts a process only to clone or to build a dependency, which it may come upon at any depth of the tree.
 * Written for the oldest Node that a project may use.
 */
export const SPAWN_GUARD = `
var prototype = require('child_process').ChildProcess.prototype;
var spawn = prototype.spawn;
prototype.spawn = function (options) {
  if (options.file !== '${INERT_SHELL}') process.reallyExit(${STOPPED_BY_GUARD});
  return spawn.apply(this, arguments);
};
`;

/**
 * A shell that runs scripts only outside the checkout. A git dependency is built in a clone, before it is installed
 * and with the network; every script in the checkout can wait until the network is off.
 */
export function cloneOnlyShell(checkout: string): string {
  return `#!/bin/sh
case "$(pwd -P)/" in "$(cd ${shellQuoted(checkout)} && pwd -P)/"*) exit 0 ;; esac
exec /bin/sh "$@"
`;
}
