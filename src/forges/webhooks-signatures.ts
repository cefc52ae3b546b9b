import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { ForgeKind } from './forge.ts';
import { payloadOf } from './webhooks-payload.ts';

type Verifier = (body: Uint8Array, headers: Headers, secret: string) => boolean;

const SIGNING_TOKEN = /^whsec_([A-Za-z0-9+/]+=*)$/;
/** That of Standard Webhooks' own libraries, whose scheme GitLab follows. */
const REPLAY_WINDOW_SECONDS = 5 * 60;

export const VERIFIERS: Readonly<Record<ForgeKind, Verifier>> = {
  github: (body, headers, secret) => matches(headers.get('x-hub-signature-256'), `sha256=${hexHmac(secret, body)}`),
  // It signs the JSON, and not the form around it. Forgejo sends this header beside its own.
  gitea: (body, headers, secret) =>
    matches(headers.get('x-gitea-signature'), hexHmac(secret, payloadOf(body, headers))),
  gitlab: (body, headers, secret) =>
    matches(headers.get('x-gitlab-token'), secret) || hasFreshSignature(body, headers, secret),
};

function hasFreshSignature(body: Uint8Array, headers: Headers, secret: string): boolean {
  const key = Buffer.from(SIGNING_TOKEN.exec(secret)?.[1] ?? '', 'base64');
  const [id, timestamp] = [headers.get('webhook-id'), headers.get('webhook-timestamp')];
  const fresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= REPLAY_WINDOW_SECONDS;
  // Anybody can sign with an empty key.
  if (key.length === 0 || !id || !fresh) return false;
  const expected = `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
  return (headers.get('webhook-signature') ?? '').split(' ').some((signature) => matches(signature, expected));
}

function hexHmac(secret: string, bytes: Uint8Array): string {
  return createHmac('sha256', secret).update(bytes).digest('hex');
}

/** Compares hashes, so that the time taken does not even tell a token's length. */
function matches(header: string | null, expected: string): boolean {
  const hash = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();
  // A header's value has one character for each byte that was sent.
  return header !== null && timingSafeEqual(hash(Buffer.from(header, 'latin1')), hash(Buffer.from(expected)));
}
