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
  const { env, warn } = options;
  const collector = env.OTEL_SDK_DISABLED === 'true' ? undefined : collectorIn(options);
  const usable = collector && /^https?:\/\//.test(collector.url) && URL.canParse(collector.url);
  // These variables may be meant for another program, so they never stop a run.
  if (collector && !usable) warn('Warning: tracing is off, as its address does not start with http:// or https://.');
  if (!usable) return { start: UNTRACED.child, close: async () => {} };
  return (await import('./open-telemetry.ts')).openTelemetry(collector, options);
}

function collectorIn({ env, warn }: TracingOptions): Collector | undefined {
  const below = (base: string, path: string): string => base.trim().replace(/\/+$/, '') + path;
  const keys = [env.LANGFUSE_PUBLIC_KEY, env.LANGFUSE_SECRET_KEY].flatMap((key) => key?.trim() || []);
  if (keys.length === 1) warn('Warning: Langfuse needs both LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.');
  if (keys.length === 2 && env.LANGFUSE_TRACING_ENABLED !== 'false') {
    const base = env.LANGFUSE_BASE_URL || env.LANGFUSE_BASEURL || env.LANGFUSE_HOST || 'https://cloud.langfuse.com';
    const authorization = `Basic ${Buffer.from(keys.join(':')).toString('base64')}`;
    // The exporter adds the headers of these variables, which hold another collector's key.
    const foreign = [env.OTEL_EXPORTER_OTLP_HEADERS, env.OTEL_EXPORTER_OTLP_TRACES_HEADERS]
      .join()
      .split(',')
      .flatMap((pair) => pair.split('=')[0]?.trim() || []);
    const headers = {
      ...Object.fromEntries(foreign.map((name) => [name, ''])),
      authorization,
      'x-langfuse-ingestion-version': '4',
    };
    return { url: below(base, '/api/public/otel/v1/traces'), headers };
  }
  if (env.OTEL_TRACES_EXPORTER === 'none') return undefined;
  if (env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return { url: env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT };
  return env.OTEL_EXPORTER_OTLP_ENDPOINT ? { url: below(env.OTEL_EXPORTER_OTLP_ENDPOINT, '/v1/traces') } : undefined;
}
