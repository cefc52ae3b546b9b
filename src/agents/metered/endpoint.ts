import { DroverError } from '../../model/errors.ts';
import type { ModelSpec, Provider } from '../spec.ts';

export type Protocol = 'anthropic' | 'responses' | 'chat';

export interface Endpoint {
  protocol: Protocol;
  /** With the API's version, and no closing slash. */
  url: string;
  key?: string;
  keyEnv: string;
}

interface Convention {
  protocol: Protocol;
  keyEnv: string;
  urlEnvs: string[];
  url?: string;
}

const ANTHROPIC: Convention = {
  protocol: 'anthropic',
  keyEnv: 'ANTHROPIC_API_KEY',
  urlEnvs: ['ANTHROPIC_BASE_URL'],
  url: 'https://api.anthropic.com',
};

const CONVENTIONS: Record<Provider, Convention> = {
  anthropic: ANTHROPIC,
  'claude-code': ANTHROPIC,
  openai: {
    protocol: 'responses',
    keyEnv: 'OPENAI_API_KEY',
    urlEnvs: ['OPENAI_BASE_URL'],
    url: 'https://api.openai.com',
  },
  // A variable of its own, so that OpenAI's key never goes to another's server.
  'openai-compatible': {
    protocol: 'chat',
    keyEnv: 'OPENAI_COMPATIBLE_API_KEY',
    urlEnvs: ['OPENAI_COMPATIBLE_BASE_URL', 'OPENAI_BASE_URL'],
  },
};

export function endpointOf(provider: Provider, spec: ModelSpec, env: NodeJS.ProcessEnv): Endpoint {
  const convention = CONVENTIONS[provider];
  const { protocol } = convention;
  const url = urlOf(convention, spec, env);
  const keyEnv = spec.keyEnv ?? convention.keyEnv;
  const key = env[keyEnv]?.trim() || undefined;
  if (!key && (protocol !== 'chat' || spec.keyEnv)) {
    throw new DroverError(
      'model-key-missing',
      `${spec.model} needs a key, and ${keyEnv} is not set.`,
      `Set ${keyEnv}, or name another variable in the agent's \`keyEnv\`.`,
    );
  }
  // `fetch` would quote such a key in its error.
  if (key && !/^[ -~]+$/.test(key)) {
    throw new DroverError(
      'model-key-invalid',
      `${keyEnv} holds characters that no key has.`,
      'Set it to the key alone.',
    );
  }
  return { protocol, url, key, keyEnv };
}

function urlOf({ protocol, urlEnvs, url: usual }: Convention, spec: ModelSpec, env: NodeJS.ProcessEnv): string {
  const variable = urlEnvs.find((name) => env[name]);
  const given = spec.baseUrl ?? (variable ? env[variable] : usual);
  if (!given) {
    throw new DroverError(
      'model-url-missing',
      `${spec.model} needs the address of its server.`,
      `Set ${urlEnvs[0]} or the agent's \`baseUrl\`, such as http://127.0.0.1:8080/v1.`,
    );
  }
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new DroverError(
      'model-url-invalid',
      `${spec.baseUrl ? '`baseUrl`' : variable} is not an address that ${spec.model} can use.`,
      'Give an http or https URL with no credentials and no query.',
    );
  }
  const path = url.pathname.replace(/\/+$/, '');
  // Anthropic's clients add the version to any address, while OpenAI's take a path as it is.
  const lacksVersion = protocol === 'anthropic' ? !path.endsWith('/v1') : path === '';
  return `${url.origin}${path}${lacksVersion ? '/v1' : ''}`;
}
