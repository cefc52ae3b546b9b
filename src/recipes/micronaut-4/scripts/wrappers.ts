import { jvm } from 'drover/toolkit';
import { raise } from './wishes.ts';
import type { Work } from './work.ts';

const WISHES = { gradle: raise('8.3', '8.11.1'), maven: raise('3.8.7', '3.9.11') };

export const isWrapper = (file: string): boolean => /(^|\/)(gradle|maven)-wrapper\.properties$/.test(file);

/** The wrapper's address, where it names a tool that is too old. Maven's has the version twice. */
export function oldWrapper(file: string, text: string): (jvm.Splice & { isChecked: boolean }) | undefined {
  const settings = jvm.settingsIn(file, text);
  const address = settings.find(({ key }) => key === 'distribution-url');
  const [, tool, version = ''] = /(gradle|maven)-(\d[\w.-]*?)-(bin|all)\.[\w.]+$/.exec(String(address?.value)) ?? [];
  const next = WISHES[tool === 'gradle' ? 'gradle' : 'maven'](version);
  if (!address || !next) return undefined;
  const moved = String(address.value)
    .replace(`/${version}/`, `/${next}/`)
    .replace(`${tool}-${version}-`, `${tool}-${next}-`);
  return { ...address, text: moved, isChecked: settings.some(({ key }) => key === 'distribution-sha256-sum') };
}

/** One that checks its download stays: the new sum is not at hand, and dropping it would weaken the build. */
export async function moveWrappers(work: Work, files: readonly string[]): Promise<void> {
  for (const file of files.filter(isWrapper)) {
    await work.edit(
      file,
      (text) => {
        const old = oldWrapper(file, text);
        return old && !old.isChecked ? jvm.splice(text, old) : text;
      },
      /./,
    );
  }
}
