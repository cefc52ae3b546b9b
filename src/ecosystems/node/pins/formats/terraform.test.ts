import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('runtimes move, lists of them grow, and comments stay', () =>
  expectUpgrade(
    'infra/main.tf',
    `# runtime = "nodejs12.x"
runtime             = "nodejs«18→24».x" // was nodejs14.x
compatible_runtimes = ["nodejs16.x", "nodejs18.x"«→, "nodejs24.x"»]
node_version        = "1.27"
`,
  ));

test('a runtime inside an expression goes to a person', () =>
  expectUpgrade('main.tf', 'runtime = coalesce(var.r, "nodejs18.x")', ['1: pin-manual, needs a person']));
