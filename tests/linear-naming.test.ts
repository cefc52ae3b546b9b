import { createHmac } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { Repositories } from '../src/fleet/linear/choose-repository.ts';
import { isSignedByLinear } from '../src/integrations/linear/webhook.ts';

const API = 'https://github.com/acme/api.git';
const WEB = 'git@github.com:acme/web_app.git';
const CHARTS = 'https://github.com/acme/chart.js.git';
const NESTED = 'https://git.acme.test/gitlab/shop/back/cart.git';
const LOCAL = '/srv/repos/billing';
const repositories = new Repositories([
  ...[API, WEB, CHARTS, LOCAL, 'https://github.com/acme/docs.git', 'https://github.com/labs/docs.git'].map(
    (target) => ({ target }),
  ),
  { target: NESTED, name: 'shop/back/cart' },
]);
const choose = (description: string, title = 'A ticket') => repositories.choose({ title, description });

describe('the repository that a ticket names', () => {
  test.for([
    ['Please fix https://github.com/acme/api.', API],
    ['See [https://github.com/acme/api](<https://github.com/acme/api>)', API],
    ['In [the API](https://www.github.com/Acme/API/blob/main/src/a.ts#L3), and/or src/b.ts', API],
    ['<https://github.com/acme/api/pull/3>', API],
    ['[github.com/acme/api](<http://github.com/acme/api>)', API],
    ['git@github.com:acme/api.git', API],
    ['[git@github.com](<mailto:git@github.com>):acme/api.git', API],
    ["`acme/api`'s client, as acme/api#12 says", API],
    ['In _acme/api_, see https://github.com/nodejs/node/issues/1 and @acme/payments', API],
    ['acme/web\\_app', WEB],
    ['https://github.com/acme/web_app', WEB],
    ['**Repo:** api\n\nAs in acme/web_app.', API],
    ['* **Repository**: [acme/api](https://github.com/acme/api) (the old one)', API],
    ['Repo: [chart.js](<http://chart.js>)', CHARTS],
    ['acme/api\n```yaml\n- repo: https://github.com/psf/black\n```', API],
    ['shop/back/cart', NESTED],
    ['https://git.acme.test/gitlab/shop/back/cart/-/issues/4', NESTED],
    ['repo: billing', LOCAL],
    ['In /srv/repos/billing', LOCAL],
  ])('%j', ([description, target]) => expect(choose(description)).toEqual({ target }));

  test('may be in its title', () => expect(choose('', '[acme/api] Drop request')).toEqual({ target: API }));

  test.for([
    ['The api and billing are slow', 'none'],
    ['Edit src/api/index.ts, see https://example.com/a/b', 'none'],
    ['https://elsewhere.test/acme/api', 'none'],
    ['https://github.com.elsewhere.test/acme/api', 'none'],
    ['https://github.com@elsewhere.test/acme/api.git', 'not-allowed'],
    ['acme/api-gateway', 'not-allowed'],
    ['https://github.com/other/api', 'not-allowed'],
    ['https://github.com/acme/api/../payroll', 'not-allowed'],
    ['Repo: /srv/repos/billing/../payroll', 'not-allowed'],
    ['Repo: file:///home/pat/notes', 'not-allowed'],
    ['Repo: github:acme/*', 'not-allowed'],
    ['Repo: payroll\nLike acme/api.', 'not-allowed'],
    ['acme/api and acme/web_app', 'ambiguous'],
    ['Do to acme/payroll what we did to acme/api', 'ambiguous'],
    ['Repo: docs', 'ambiguous'],
    ['Repos: api, web_app', 'ambiguous'],
    ['Repo: acme/api acme/web_app', 'ambiguous'],
    ['Repo: api\nRepo: billing', 'ambiguous'],
    ['[acme/api](https://github.com/acme/web_app)', 'ambiguous'],
  ])('is not guessed from %j', ([description, why]) => expect(choose(description)).toMatchObject({ why }));
});

describe('a webhook', () => {
  const delivery = (text: string, secret = 'secret') => {
    const signature = createHmac('sha256', secret).update(text).digest('hex');
    return [Buffer.from(text), new Headers({ 'Linear-Signature': signature })] as const;
  };
  const sent = (ago: number): string => JSON.stringify({ type: 'Issue', webhookTimestamp: Date.now() - ago });

  test('passes with its signature, within a minute', () => {
    expect(isSignedByLinear(...delivery(sent(50_000)), 'secret')).toBe(true);
  });

  test('fails when it is old, from the future, undated or no JSON', () => {
    for (const text of [sent(70_000), sent(-70_000), '{}', 'null', '']) {
      expect(isSignedByLinear(...delivery(text), 'secret'), text).toBe(false);
    }
  });

  test('fails with another secret, an empty one, another body or a broken signature', () => {
    const [body, headers] = delivery(sent(0));
    expect(isSignedByLinear(body, headers, 'other')).toBe(false);
    expect(isSignedByLinear(...delivery(sent(0), ''), '')).toBe(false);
    expect(isSignedByLinear(Buffer.from(`${body} `), headers, 'secret')).toBe(false);
    expect(isSignedByLinear(body, new Headers(), 'secret')).toBe(false);
    expect(isSignedByLinear(body, new Headers({ 'Linear-Signature': 'abc' }), 'secret')).toBe(false);
  });
});
