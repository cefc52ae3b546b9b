/** Whether a path of a repository is this folder, or lies in it. */
export const isWithin = (folder: string, path: string): boolean =>
  folder === '.' || path === folder || path.startsWith(`${folder}/`);
