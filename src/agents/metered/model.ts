import type { Provider } from '../spec.ts';
import type { Endpoint } from './endpoint.ts';
import type { Pace } from './pace.ts';
import type { Tariff } from './tariff.ts';

/** A spec with nothing left open. */
export interface Model {
  /** `provider/id`. */
  name: string;
  provider: Provider;
  id: string;
  endpoint: Endpoint;
  tariff: Tariff;
  pace: Pace;
  maxOutputTokens: number;
  requestsPerMinute?: number;
}
