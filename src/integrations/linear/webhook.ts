import { createHmac, timingSafeEqual } from 'node:crypto';

const REPLAY_WINDOW_MS = 60_000;

/** Whether Linear sent these very bytes within the last minute. */
export function isSignedByLinear(body: Uint8Array, headers: Headers, secret: string): boolean {
  const signature = headers.get('linear-signature') ?? '';
  if (secret === '' || !/^[0-9a-f]{64}$/.test(signature)) return false;
  const expected = createHmac('sha256', secret).update(body).digest();
  return timingSafeEqual(expected, Buffer.from(signature, 'hex')) && isRecent(body);
}

/** The time is read from the body, as the signature covers no header. */
function isRecent(body: Uint8Array): boolean {
  try {
    const { webhookTimestamp: sentAt } = JSON.parse(new TextDecoder().decode(body));
    return typeof sentAt === 'number' && Math.abs(Date.now() - sentAt) <= REPLAY_WINDOW_MS;
  } catch {
    return false;
  }
}
