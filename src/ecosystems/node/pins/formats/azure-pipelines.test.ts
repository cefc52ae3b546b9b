import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('tasks move, and a matrix gains a named entry', () =>
  expectUpgrade(
    'azure-pipelines.yml',
    `strategy:
  matrix:
    node_18_x:
      v: 18.x«→
    node_24_x:
      v: 24.x»
steps:
  - task: NodeTool@0
    inputs: { versionSpec: $(v) }
  - task: UseNode@1
    inputs: { version: '«18→24».x' }
  - task: UsePythonVersion@0
    inputs: { versionSpec: '3.x' }
`,
  ));
