import { createHmac } from 'node:crypto';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { FORGE_KINDS, type ForgeKind } from './forge.ts';
import { isSignedByForge, repositoryIn } from './webhooks.ts';

type Fields = Record<string, string>;

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const asForm = (payload: string): string => new URLSearchParams({ payload }).toString();
const hex = (secret: string, text: string): string => createHmac('sha256', secret).update(text).digest('hex');
const signed = (kind: ForgeKind, body: string, headers: Fields, secret: string): boolean =>
  isSignedByForge(kind, Buffer.from(body), new Headers(headers), secret);

afterEach(() => void vi.useRealTimers());

describe('signatures', () => {
  test("GitHub's published example passes, and fails once any part differs", () => {
    const secret = "It's a Secret to Everybody";
    const signature = 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17';
    const headers = { 'x-hub-signature-256': signature };
    expect(signed('github', 'Hello, World!', headers, secret)).toBe(true);
    expect(signed('github', 'Hello, World?', headers, secret)).toBe(false);
    expect(signed('github', 'Hello, World!', headers, 'another')).toBe(false);
    expect(signed('github', 'Hello, World!', { 'x-hub-signature-256': signature.slice(0, -2) }, secret)).toBe(false);
  });

  test('of a form, GitHub signs all and Gitea the payload', () => {
    const [json, form] = ['{"a": "ü+"}', asForm('{"a": "ü+"}')];
    expect(signed('github', form, { ...FORM, 'x-hub-signature-256': `sha256=${hex('s', form)}` }, 's')).toBe(true);
    expect(signed('gitea', form, { ...FORM, 'x-gitea-signature': hex('s', json) }, 's')).toBe(true);
    expect(signed('gitea', asForm('{}'), { ...FORM, 'x-gitea-signature': hex('s', json) }, 's')).toBe(false);
  });

  test("GitLab's secret token must be the very same", () => {
    expect(signed('gitlab', '{}', { 'x-gitlab-token': Buffer.from('sésame').toString('latin1') }, 'sésame')).toBe(true);
    expect(signed('gitlab', '{}', { 'x-gitlab-token': 'sesam' }, 'sesame')).toBe(false);
  });

  test("GitLab's signing token passes the example of Standard Webhooks, for five minutes either way", () => {
    const [secret, body, sent] = ['whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw', '{"test": 2432232314}', 1614265330];
    const headers = {
      'webhook-id': 'msg_p5jXN8AQM9LWM0D4loKWxJek',
      'webhook-timestamp': String(sent),
      'webhook-signature': 'v1,b2xk v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
    };
    const after = (seconds: number, changed: Fields = {}, text = body): boolean => {
      vi.setSystemTime((sent + seconds) * 1000);
      return signed('gitlab', text, { ...headers, ...changed }, secret);
    };
    expect([-301, -300, 0, 300, 301].map((seconds) => after(seconds))).toEqual([false, true, true, true, false]);
    expect(after(900, { 'webhook-timestamp': String(sent + 900) })).toBe(false);
    expect(after(0, { 'webhook-id': 'another' })).toBe(false);
    expect(after(0, {}, '{}')).toBe(false);
  });

  test.each(FORGE_KINDS)('on %s, nothing passes with no signature or an empty secret', (kind) => {
    const now = String(Math.floor(Date.now() / 1000));
    const withEmptyKey = {
      ...{ 'x-hub-signature-256': `sha256=${hex('', '{}')}`, 'x-gitea-signature': hex('', '{}'), 'x-gitlab-token': '' },
      ...{ 'webhook-id': '1', 'webhook-timestamp': now },
      'webhook-signature': `v1,${createHmac('sha256', '').update(`1.${now}.{}`).digest('base64')}`,
    };
    expect(signed(kind, '{}', {}, 'secret')).toBe(false);
    for (const secret of ['', 'whsec_', 'whsec_A', 'plain'])
      expect(signed(kind, '{}', withEmptyKey, secret)).toBe(false);
  });
});

describe('the repository of a delivery', () => {
  const HUB = JSON.stringify({ repository: { full_name: 'acme/api' } });
  const LAB = JSON.stringify({ project: { path_with_namespace: 'acme/team/api' } });
  const about = (kind: ForgeKind, event: string, body: string, headers: Fields = {}): string | undefined =>
    repositoryIn(kind, Buffer.from(body), new Headers({ [`x-${kind}-event`]: event, ...headers }));

  test.each<[ForgeKind, string[], string, string]>([
    ['github', ['pull_request', 'pull_request_review', 'push', 'status', 'check_run', 'workflow_job'], HUB, 'acme/api'],
    ['gitea', ['pull_request', 'pull_request_rejected', 'push', 'status', 'workflow_run'], HUB, 'acme/api'],
    ['gitea', ['action_run_failure', 'workflow_run_success'], `{"run": ${HUB}}`, 'acme/api'],
    ['gitlab', ['Merge Request Hook', 'Push Hook', 'Pipeline Hook', 'Job Hook'], LAB, 'acme/team/api'],
  ])('is found on %s in %j', (kind, events, body, path) => {
    expect(events.map((event) => about(kind, event, body))).toEqual(events.map(() => path));
  });

  test('is found in a form', () => {
    expect(about('github', 'push', asForm(HUB), FORM)).toBe('acme/api');
  });

  test('is not given for other events', () => {
    expect(about('github', 'ping', HUB)).toBeUndefined();
    expect(about('gitea', 'issue_comment', HUB)).toBeUndefined();
    expect(about('gitlab', 'Tag Push Hook', LAB)).toBeUndefined();
  });

  test.each([
    '',
    '{',
    'null',
    '[]',
    '7',
    '{"repository":null}',
    HUB.replace('"acme/api"', '[]'),
    HUB.replace('/', '%'),
  ])('is not given for the body %j', (body) => expect(about('github', 'push', body)).toBeUndefined());
});
