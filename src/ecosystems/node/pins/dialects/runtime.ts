import { askPerson, quote, replace, stay } from '../moves.ts';
import type { Move, Reading } from '../pin.ts';
import type { Target } from '../target.ts';

const ACTION_RUNTIMES: readonly number[] = [20, 24];

/** `nodejs18.x` on AWS Lambda and Vercel, `nodejs18` on Google Cloud. */
export function functionRuntime(text: string): Reading | undefined {
  const [, major, suffix] = /^nodejs(\d{1,3})(\.x|\.\d+)?$/.exec(text) ?? [];
  if (major === undefined) return undefined;
  return hosted(text, Number(major), isLtsLine, (target) =>
    replace(0, text, `nodejs${target.major}${suffix ? '.x' : ''}`),
  );
}

/** `runs.using` of a GitHub action. */
export function actionRuntime(text: string): Reading | undefined {
  const major = /^node(\d{1,3})$/i.exec(text)?.[1];
  if (major === undefined) return undefined;
  const exists = (wanted: number) => ACTION_RUNTIMES.includes(wanted);
  return hosted(text, Number(major), exists, (target) => replace('node'.length, major, String(target.major)));
}

export function isLtsLine(major: number): boolean {
  return major % 2 === 0;
}

/** A Node that a platform provides, and so can move only to a major that the platform has. */
export function hosted(
  text: string,
  major: number,
  exists: (major: number) => boolean,
  move: (target: Target) => Move,
): Reading {
  return {
    range: String(major),
    move(target) {
      if (major >= target.major) return stay();
      if (exists(target.major)) return move(target);
      const message = `${quote(text)} has no counterpart for Node ${target.major}. Choose a runtime by hand.`;
      return askPerson('runtime-unavailable', message);
    },
  };
}
