import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test.each([
  ['serverless.yml', 'custom: { r: nodejs«16→24».x }\nprovider:\n  runtime: ${self:custom.r}\n'],
  ['firebase.json', '{\n\t"functions": [{ "runtime": "nodejs«18→24»" }]\n}'],
  ['app.yaml', 'runtime: nodejs«18→24»\n'],
  ['app.yaml', 'runtime: nodejs\nenv: flex\nruntime_config: { runtime_version: "«18→24»" }\n'],
  ['stack.template.json', '{"Type":"AWS::Lambda::LayerVersion","Runtime":"nodejs«18→24».x"}'],
  [
    'infra/api.yaml',
    'Type: AWS::X\nRole: !Ref R\nRuntime: nodejs«18→24».x\nCompatibleRuntimes: [nodejs18.x«→, nodejs24.x»]',
  ],
])('%s', (path, text) => expectUpgrade(path, text));

test.each([
  ['runtime: ${env:RUNTIME}', 'pin-unfollowed', '24.16.0'],
  ["runtime: ${opt:runtime, 'nodejs18.x'}", 'pin-manual', '24.16.0'],
  ['provider: { name: kubeless, runtime: nodejs8 }', 'pin-manual', '24.16.0'],
  ['runtime: nodejs18.x', 'runtime-unavailable', '25.0.0'],
])('%s goes to a person', (text, code, version) =>
  expectUpgrade('serverless.yml', text, [`1: ${code}, needs a person`], version),
);
