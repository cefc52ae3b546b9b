import { DroverError } from '../model/errors.ts';
import type { Secrets } from './secrets.ts';

export type Attributes = Record<string, string | number | boolean | undefined>;

export interface Span {
  child(name: string, attributes?: Attributes): Span;
  end(attributes?: Attributes, error?: string): void;
}

export interface Tracer {
  /** Starts a trace. */
  start: Span['child'];
  /** Sends what is left. A collector that is down costs a warning, and never the run. */
  close(): Promise<void>;
}

export interface TracingOptions {
  env: NodeJS.ProcessEnv;
  secrets: Secrets;
  warn(text: string): void;
}

export interface Collector {
  url: string;
  headers?: Record<string, string>;
}

export const UNTRACED: Span = { child: () => UNTRACED, end() {} };

/** Off, with nothing loaded, unless Langfuse's or OpenTelemetry's own variables name a collector. */
export async function openTracer(options: TracingOptions): Promise<Tracer> {
  const collector = options.env.OTEL_SDK_DISABLED === 'true' ? undefined : collectorIn(options);
  if (!collector) return { start: UNTRACED.child, close: async () => {} };
  if (!/^https?:\/\//.test(collector.url) || !URL.canParse(collector.url)) {
    const next = 'Give LANGFUSE_BASE_URL or OTEL_EXPORTER_OTLP_ENDPOINT an address that starts with https://.';
    throw new DroverError('usage', 'The address for traces is no URL.', next);
  }
  return (await import('./open-telemetry.ts')).openTelemetry(collector, options);
}

function collectorIn({ env, warn }: TracingOptions): Collector | undefined {
  const below = (base: string, path: string): string => base.trim().replace(/\/+$/, '') + path;
  const keys = [env.LANGFUSE_PUBLIC_KEY, env.LANGFUSE_SECRET_KEY].flatMap((key) => key?.trim() || []);
  if (keys.length === 1) warn('Warning: Langfuse needs both LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.');
  if (keys.length === 2 && env.LANGFUSE_TRACING_ENABLED !== 'false') {
    const base = env.LANGFUSE_BASE_URL || env.LANGFUSE_BASEURL || env.LANGFUSE_HOST || 'https://cloud.langfuse.com';
    const authorization = `Basic ${Buffer.from(keys.join(':')).toString('base64')}`;
    const headers = { authorization, 'x-langfuse-ingestion-version': '4' };
    return { url: below(base, '/api/public/otel/v1/traces'), headers };
  }
  if (env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return { url: env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT };
  return env.OTEL_EXPORTER_OTLP_ENDPOINT ? { url: below(env.OTEL_EXPORTER_OTLP_ENDPOINT, '/v1/traces') } : undefined;
}
