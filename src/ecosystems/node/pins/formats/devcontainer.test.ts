import { expect, test } from 'vitest';
import { expectUpgrade, upgrade } from '../fixture.ts';

test('the image and the Node feature move', () =>
  expectUpgrade(
    '.devcontainer/devcontainer.json',
    `{ // node:14
  "image": "mcr.microsoft.com/devcontainers/javascript-node:«18→24»",
  "features": { "ghcr.io/devcontainers/features/node:1": { "version": "«18→24»" }, "x/java:1": { "version": "18" } },
}`,
  ));

test('the variant moves with the Dockerfile that it overrides', async () => {
  const settings = (variant: string) => `{"build":{"dockerfile":"Dockerfile","args":{"VARIANT":"${variant}"}}}`;
  const { after } = await upgrade({
    '.devcontainer/devcontainer.json': settings('16-bullseye'),
    '.devcontainer/Dockerfile':
      'ARG VARIANT=16\nFROM mcr.microsoft.com/vscode/devcontainers/javascript-node:0-${VARIANT}',
  });
  expect(after).toEqual({
    '.devcontainer/devcontainer.json': settings('24-bullseye'),
    '.devcontainer/Dockerfile': 'ARG VARIANT=24\nFROM mcr.microsoft.com/devcontainers/javascript-node:${VARIANT}',
  });
});
