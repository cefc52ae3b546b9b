import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test.each([
  ['bitbucket-pipelines.yml', 'image: node:«18→24»\n'],
  ['cloudbuild.yaml', 'steps:\n  - name: node:«18→24»\n'],
  ['render.yaml', 'envVars:\n  - { key: NODE_VERSION, value: «18.1.0→24.16.0» }\n'],
  ['k8s/job.yaml', 'kind: A\n---\nkind: Job\ncontainers:\n  - image: node:«18→24»\n'],
  ['chart/templates/a.yaml', '{{- if x }}\nimage: prom/node-exporter:v1\n{{- end }}: ['],
  ['pnpm-lock.yaml', 'image: node:18\nkind: x\n'],
])('%s', (path, text) => expectUpgrade(path, text));

test.each([
  'image: node:18',
  'image: { repository: node , tag: 18-slim }',
  'runtime-versions: { nodejs: 18 }',
  'nodejs_version: 18.x',
])('%s in an unknown file goes to a person', (text) =>
  expectUpgrade('settings.yml', text, ['1: pin-manual, needs a person']),
);
