import { expect, test } from 'vitest';
import { expectUpgrade, upgrade } from '../fixture.ts';

test('images and build arguments move', () =>
  expectUpgrade(
    'docker-compose.dev.yml',
    `x-base: &base
  image: "node:«18→24»-alpine"
services:
  a: { <<: *base }
  b:
    image: node:\${NODE:-«18→24»}
  c:
    build:
      args:
        - NODE_VERSION=«18→24»
        - BASE=node:«18→24»
        - PG_VERSION=18
`,
  ));

test("an argument moves when it picks its own Dockerfile's Node, whatever its name", async () => {
  const compose = (app: number) =>
    `services:\n  app: { build: { context: app, args: { V: ${app} } } }\n  db: { build: { args: { V: 16 } } }\n`;
  const { after } = await upgrade({
    'compose.yaml': compose(16),
    'app/Dockerfile': 'ARG V=16\nFROM node:$V',
    Dockerfile: 'ARG V=16\nFROM postgres:$V',
  });
  expect(after['compose.yaml']).toBe(compose(24));
});

test('a variable needs a person unless a tracked .env sets it', async () => {
  const files = { 'compose.yaml': 'services:\n  a:\n    image: node:${NODE_VERSION}\n' };
  expect((await upgrade(files)).notes).toEqual(['3: pin-unfollowed, needs a person']);
  expect(await upgrade({ ...files, '.env': 'NODE_VERSION=18' })).toMatchObject({
    after: { '.env': 'NODE_VERSION=24' },
    notes: [],
  });
});
