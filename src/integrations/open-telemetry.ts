import { type Context, ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { Attributes, Collector, Span, Tracer, TracingOptions } from './tracing.ts';

const MAX_VALUE_LENGTH = 16_000;
const TIMEOUT_MS = 5000;

/** Parents are passed by hand and nothing is registered globally, so a migration's own tracing is left alone. */
export function openTelemetry(collector: Collector, { env, secrets, warn }: TracingOptions): Tracer {
  const otlp = new OTLPTraceExporter({ ...collector, timeoutMillis: TIMEOUT_MS });
  let warned = false;
  const exporter: SpanExporter = {
    shutdown: () => otlp.shutdown(),
    export: (spans, report) =>
      otlp.export(spans, (result) => {
        if (result.error && !warned) warn(secrets.mask(`Warning: traces could not be sent: ${result.error.message}`));
        warned ||= result.error !== undefined;
        report(result);
      }),
  };
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': env.OTEL_SERVICE_NAME || 'drover' }),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const tracer = provider.getTracer('drover');

  // Masking comes first, as half of a secret would no longer be recognised.
  const safe = (text: string): string => secrets.mask(text).slice(0, MAX_VALUE_LENGTH);
  const masked = (attributes: Attributes = {}): Attributes =>
    Object.fromEntries(
      Object.entries(attributes).map(([name, value]) => [name, typeof value === 'string' ? safe(value) : value]),
    );

  function start(parent: Context, name: string, attributes?: Attributes): Span {
    const span = tracer.startSpan(safe(name), { attributes: masked(attributes) }, parent);
    return {
      child: (...args) => start(trace.setSpan(parent, span), ...args),
      end(more, error) {
        span.setAttributes(masked(more));
        if (error !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: safe(error) });
        span.end();
      },
    };
  }

  return { start: (...args) => start(ROOT_CONTEXT, ...args), close: () => provider.shutdown().catch(() => {}) };
}
