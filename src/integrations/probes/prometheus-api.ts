import { z } from 'zod';
import { DroverError } from '../../model/errors.ts';
import { jsonIn, request } from '../request.ts';
import { withVariables } from '../variables.ts';
import type { PrometheusProbe, Scene } from './probe.ts';

export interface Point {
  seconds: number;
  value: number;
}

interface Answer {
  /** By the series' labels, as PromQL writes them. */
  series: Map<string, Point[]>;
  /** With any of these, the data may be partial. */
  warnings: string[];
}

const MOST_MEGABYTES = 16;

const point = z
  .tuple([z.number(), z.string().min(1)])
  .transform(([seconds, text]) => ({ seconds, value: Number(text.replace('Inf', 'Infinity')) }));
const metric = z.record(z.string(), z.string());
const successSchema = z.object({
  status: z.literal('success'),
  warnings: z.array(z.string()).nullish(),
  data: z.object({
    result: z.union([
      z.array(z.object({ metric, values: z.array(point) })),
      z.array(z.object({ metric, value: point }).transform(({ metric, value }) => ({ metric, values: [value] }))),
      point.transform((value) => [{ metric: {}, values: [value] }]),
    ]),
  }),
});

export function serverOf({ url }: Pick<PrometheusProbe, 'url'>, env: NodeJS.ProcessEnv): string {
  const base = url ?? env.PROMETHEUS_URL?.trim();
  if (base) return base;
  throw unreadable('The probe has no `url`, and PROMETHEUS_URL is not set.');
}

export async function askPrometheus(
  { url, headers, timeoutSeconds = 30 }: PrometheusProbe,
  { env, signal }: Scene,
  endpoint: 'query' | 'query_range',
  parameters: Record<string, string>,
): Promise<Answer> {
  const base = serverOf({ url }, env);
  const token = originOf(base) === originOf(env.PROMETHEUS_URL?.trim()) && env.PROMETHEUS_TOKEN?.trim();
  const own = Object.entries(withVariables(headers, env)).map(([name, value]) => [name.toLowerCase(), value]);
  const reply = await request({
    url: base.replace(/\/*(\?|$)/, `/api/v1/${endpoint}$1`),
    headers: {
      'content-type': 'application/x-www-form-urlencoded',
      ...(token ? { authorization: `Bearer ${token}` } : {}),
      ...Object.fromEntries(own),
    },
    body: new URLSearchParams(parameters).toString(),
    ...{ seconds: timeoutSeconds, mostBytes: MOST_MEGABYTES * 2 ** 20, signal },
  });
  if (reply.type !== 'reply') throw unreadable(`Prometheus could not be asked: ${reply.why}.`);
  if (!reply.whole) throw unreadable(`The result is over ${MOST_MEGABYTES} MB. Aggregate it, as with sum().`);

  const json = jsonIn(reply);
  const success = reply.status === 200 ? successSchema.safeParse(json).data : undefined;
  if (!success) {
    const { error } = z.object({ error: z.string() }).safeParse(json).data ?? {};
    throw unreadable(`Prometheus answered ${reply.status}${error ? `: ${error}` : ', with no series of numbers.'}`);
  }
  const { result } = success.data;
  const series = new Map(result.map(({ metric, values }) => [labelsOf(metric), values]));
  if (series.size < result.length) throw unreadable('Two series have the same labels.');
  return { series, warnings: success.warnings ?? [] };
}

function labelsOf({ __name__ = '', ...labels }: Record<string, string>): string {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return pairs.length > 0 ? `${__name__}{${pairs.sort().join(',')}}` : __name__;
}

function originOf(url = ''): string | undefined {
  return URL.canParse(url) ? new URL(url).origin : undefined;
}

function unreadable(message: string): DroverError {
  return new DroverError('probe-unreadable', message);
}
