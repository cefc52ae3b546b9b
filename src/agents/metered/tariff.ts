import { calcPrice, type ModelPrice, type PriceCalculation } from '@pydantic/genai-prices';
import type { Charge } from '../../model/spend.ts';
import type { Price } from '../spec.ts';
import type { Endpoint } from './endpoint.ts';

/** In tokens. `input` includes those that were read from a cache or written to one. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface Tariff {
  /** The most that a request of this size can cost. */
  most(requestBytes: number, outputTokens: number): Charge;
  charge(usage: Usage): Charge;
  /** Where the price is assumed. */
  warning?: string;
}

/** Some models cost more once the input is long. */
type PriceAt = (inputTokens: number) => Price;

const ASSUMED: Price = { input: 15, output: 75 };
/** No token is shorter than a byte, but a provider adds some of its own, such as a preamble about tools. */
const ADDED_TOKENS = 2048;
const ANTHROPIC_CACHE_WRITE = 1.25;

export function tariffOf(id: string, endpoint: Endpoint, prices: { given?: Price; fallback?: Price }): Tariff {
  const listed = prices.given ? undefined : listPrice(id, endpoint);
  const flat = prices.given ?? prices.fallback;
  const assumed = !listed && !flat;

  function rates(inputTokens: number): Required<Price> {
    const { input, output, cacheRead, cacheWrite } = listed?.(inputTokens) ?? flat ?? ASSUMED;
    const surcharge = endpoint.protocol === 'anthropic' ? ANTHROPIC_CACHE_WRITE : 1;
    return { input, output, cacheRead: cacheRead ?? input, cacheWrite: cacheWrite ?? input * surcharge };
  }

  return {
    most(requestBytes, outputTokens) {
      const inputTokens = requestBytes + ADDED_TOKENS;
      const { input, cacheRead, cacheWrite, output } = rates(inputTokens);
      const usd = (inputTokens * Math.max(input, cacheRead, cacheWrite) + outputTokens * output) / 1e6;
      return { usd, assumed, inputTokens, cachedTokens: 0, outputTokens };
    },
    charge({ input, cacheRead, cacheWrite, output }) {
      const rate = rates(input);
      const fresh = Math.max(0, input - cacheRead - cacheWrite);
      const usd =
        (fresh * rate.input + cacheRead * rate.cacheRead + cacheWrite * rate.cacheWrite + output * rate.output) / 1e6;
      return { usd, assumed, inputTokens: input, cachedTokens: cacheRead, outputTokens: output };
    },
    warning: assumed
      ? `Drover assumes $${ASSUMED.input} in and $${ASSUMED.output} out for a million tokens. ` +
        "Give --price IN,OUT or the agent's `price`."
      : undefined,
  };
}

function listPrice(id: string, endpoint: Endpoint): PriceAt | undefined {
  const price = listing(id, endpoint)?.model_price;
  if (!price) return undefined;
  const at: PriceAt = (tokens) => ({
    input: tier(price.input_mtok, tokens) ?? 0,
    output: tier(price.output_mtok, tokens) ?? 0,
    cacheRead: tier(price.cache_read_mtok, tokens),
    cacheWrite: tier(price.cache_write_mtok, tokens),
  });
  // A gap in the list is an unknown price, not a free model.
  return at(0).input > 0 && at(0).output > 0 ? at : undefined;
}

function listing(id: string, { protocol, url }: Endpoint): PriceCalculation | null {
  if (protocol !== 'chat') return calcPrice({}, id, { providerId: protocol === 'anthropic' ? 'anthropic' : 'openai' });
  // Anybody can serve anything under a familiar name, so both the host and the very name must be on the list.
  const found = calcPrice({}, id, { providerApiUrl: url });
  if (found?.model.id !== id || !new RegExp(`^(?:${found.provider.api_pattern})`).test(url)) return null;
  // A price that changes with the hour would not hold for a whole run.
  const { prices } = found.model;
  return Array.isArray(prices) && prices.some(({ constraint }) => constraint?.type === 'time_of_date') ? null : found;
}

function tier(price: ModelPrice[string], inputTokens: number): number | undefined {
  if (typeof price !== 'object') return price;
  return Math.max(
    price.base,
    ...price.tiers.filter(({ start }) => inputTokens > start).map((reached) => reached.price),
  );
}
