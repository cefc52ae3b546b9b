/** The JSON text of a delivery. GitHub and Gitea can be set to send it as the field `payload` of a form. */
export function payloadOf(body: Uint8Array, headers: Headers): Uint8Array {
  if (!/^application\/x-www-form-urlencoded\b/i.test(headers.get('content-type') ?? '')) return body;
  return Buffer.from(new URLSearchParams(new TextDecoder().decode(body)).get('payload') ?? '');
}
