import type { Layer, Outlook } from '../../model/plan.ts';
import { repositoryName } from '../../model/row.ts';
import { columns, counted, oneLine, paint } from './text.ts';

const SHOWN = 5;

export function outlookLines({ target, moved, layers, blockers, blockerCount, warning }: Outlook): string[] {
  const total = (state: keyof Layer): number => layers.reduce((sum, layer) => sum + layer[state], 0);
  const listed = blockers
    .slice(0, SHOWN)
    .map(({ frees, what, owners, row }) => [
      `  +${frees}`,
      oneLine(`${row ? `#${row} ` : ''}${what}`),
      oneLine(owners.join(', ')),
    ]);
  return [
    `${oneLine(repositoryName(target))}: ${counted(moved, 'file')} moved, ${total('moving')} on the way, ${total('ready')} to come, ${total('held')} waiting for a person.`,
    ...(warning ? [paint('yellow', `${oneLine(warning).split('.', 1)[0]}.`)] : []),
    ...columns(listed),
    ...(blockerCount > SHOWN ? [`  and ${blockerCount - SHOWN} more, in the web app`] : []),
  ];
}
