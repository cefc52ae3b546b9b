import { type PointerEvent, type ReactNode, useCallback, useState } from 'react';
import type { Overview } from '../api/shapes.ts';
import { Card } from '../parts/card.tsx';
import { counted, figure, moment } from '../parts/format.ts';

const HEIGHT = 220;
const MARGIN = { top: 10, right: 12, bottom: 26, left: 48 };
const HOUR_MS = 3600_000;
/** A far forecast must leave room for what has happened. */
const MAX_FUTURE = 2;

export function BurnUp({ overview, paused }: { overview: Overview; paused: boolean }): ReactNode {
  const [width, setWidth] = useState(0);
  const measure = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const key = (
    <span className="chart-key">
      <span className="finished">Finished</span>
      <span className="scope">All rows</span>
      {overview.forecast && <span className="forecast">Forecast</span>}
    </span>
  );
  return (
    <Card title="Burn-up" aside={key} className="burn-up">
      <div ref={measure} style={{ height: HEIGHT }}>
        {width > 0 && <Chart overview={overview} width={width} />}
      </div>
      <p className="muted">{outlook(overview, paused)}</p>
    </Card>
  );
}

function outlook({ total, finished, statuses, forecast }: Overview, paused: boolean): string {
  const [left, waiting] = [total - finished, statuses.review + statuses.stuck];
  if (left === 0) return 'Every row is finished.';
  if (paused) return 'There is no forecast during a pause.';
  if (left === waiting + statuses.blocked)
    return 'There is no forecast, as all that is left waits for a person or for another row.';
  if (!forecast) return 'Too few rows have finished lately for a forecast.';
  const at = new Date(forecast.at);
  const isToday = at.toDateString() === new Date().toDateString();
  const when = isToday
    ? at.toLocaleTimeString(undefined, { timeStyle: 'short' })
    : at.toLocaleDateString(undefined, { dateStyle: 'medium' });
  const people =
    waiting > 0 ? `, if people keep up: ${counted(waiting, 'row')} ${waiting === 1 ? 'waits' : 'wait'} for one` : '';
  return `At the recent pace, the last row finishes around ${when}${people}.`;
}

function Chart({
  overview: { burnUp, forecast, total, finished },
  width,
}: {
  overview: Overview;
  width: number;
}): ReactNode {
  const [hovered, setHovered] = useState<number>();
  const points = burnUp.map((point) => ({ ...point, at: Date.parse(point.at) }));
  const [start = 0, now = 1] = [points[0]?.at, points.at(-1)?.at];
  const finish = forecast ? Date.parse(forecast.at) : now;
  const end = Math.min(finish, now + (now - start) * MAX_FUTURE);
  const step = roundStep(total / 4);
  const top = Math.ceil(total / step) * step;
  const x = (at: number): number => MARGIN.left + ((at - start) / (end - start)) * (width - MARGIN.left - MARGIN.right);
  const y = (rows: number): number => HEIGHT - MARGIN.bottom - (rows / top) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const line = (series: 'total' | 'finished'): string =>
    `M${points.map((point) => `${x(point.at)},${y(point[series])}`).join('L')}`;
  const reached = finished + ((total - finished) * (end - now)) / Math.max(finish - now, 1);
  const ticks = (width < 480 ? [0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1]).map((part) => start + (end - start) * part);
  const shown = points[hovered ?? -1];
  const hover = ({ clientX, currentTarget }: PointerEvent): void => {
    const part = (clientX - currentTarget.getBoundingClientRect().left - x(start)) / (x(now) - x(start));
    setHovered(Math.round(Math.min(Math.max(part, 0), 1) * (points.length - 1)));
  };
  return (
    <svg
      width={width}
      height={HEIGHT}
      role="img"
      aria-label={`${figure(finished)} of ${counted(total, 'row')} have finished since ${moment(start)}.`}
      onPointerMove={hover}
      onPointerLeave={() => setHovered(undefined)}
    >
      {Array.from({ length: top / step + 1 }, (_, index) => index * step).map((rows) => (
        <g key={rows}>
          <path className="rule" d={`M${MARGIN.left},${y(rows)}H${x(end)}`} />
          <text x={MARGIN.left - 8} y={y(rows) + 4} textAnchor="end">
            {figure(rows)}
          </text>
        </g>
      ))}
      {ticks.map((at, index) => (
        <text
          key={at}
          x={x(at)}
          y={HEIGHT - 6}
          textAnchor={index === 0 ? 'start' : index === ticks.length - 1 ? 'end' : 'middle'}
        >
          {tickLabel(at, end - start)}
        </text>
      ))}
      <path className="area" d={`${line('finished')}V${y(0)}H${x(start)}Z`} />
      <path className="scope" d={`${line('total')}H${x(end)}`} />
      {forecast && <path className="forecast" d={`M${x(now)},${y(finished)}L${x(end)},${y(reached)}`} />}
      <path className="finished" d={line('finished')} />
      <circle cx={x(shown?.at ?? now)} cy={y(shown?.finished ?? finished)} r="4" />
      {shown && (
        <text
          className="readout"
          x={x(shown.at)}
          y={Math.max(y(shown.finished) - 12, 24)}
          textAnchor={x(shown.at) > width / 2 ? 'end' : 'start'}
        >
          {figure(shown.finished)} of {figure(shown.total)} · {moment(shown.at)}
        </text>
      )}
    </svg>
  );
}

function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

function tickLabel(at: number, spanMs: number): string {
  const date = new Date(at);
  if (spanMs > 96 * HOUR_MS) return date.toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
  const [weekday, second] = [
    spanMs > 20 * HOUR_MS ? 'short' : undefined,
    spanMs < HOUR_MS / 10 ? '2-digit' : undefined,
  ] as const;
  return date.toLocaleTimeString(undefined, { weekday, hour: '2-digit', minute: '2-digit', second, hourCycle: 'h23' });
}
