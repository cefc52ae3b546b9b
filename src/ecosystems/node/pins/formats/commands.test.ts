import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test.each([
  ['Dockerfile', 'RUN curl -fsSL https://deb.nodesource.com/setup_18.x | bash -'],
  ['Dockerfile', 'RUN apk add --no-cache nodejs=18.1.0-r0'],
  ['setup.sh', 'nvm install --lts=hydrogen'],
  ['setup.sh', 'NODE_VERSION="${NODE_VERSION:-18}"'],
  ['Makefile', '\tdocker run --rm node:18-slim npm test'],
  ['Jenkinsfile', "agent { docker { image 'node:18' } }"],
  ['lib/stack.ts', 'new Function(this, "f", { runtime: lambda.Runtime.NODEJS_18_X });'],
  ['sst.config.ts', 'export default { runtime: "nodejs18.x" };'],
])('%s: %s goes to a person', (path, text) => expectUpgrade(path, text, ['1: pin-manual, needs a person']));

test('an installer that takes an unknown variable goes to a person', () =>
  expectUpgrade('Dockerfile', 'RUN curl https://deb.nodesource.com/setup_${V}.x', [
    '1: pin-unfollowed, needs a person',
  ]));

test.each([
  ['setup.sh', '# nvm install 18\nnvm install 24\nnvm use\nnvm install "$NODE_VERSION"\nnpm i @types/node@18'],
  ['setup.sh', 'ssh node@10.0.0.1; curl http://node:18080; head -n 18 node.log; MIN_NODE_VERSION=18'],
  ['lib/stack.ts', '/**\n * Runtime.NODEJS_16_X\n */\nconst runtime = Runtime.NODEJS_24_X;'],
  ['test/stack.test.ts', 'expect(runtime).toBe(Runtime.NODEJS_18_X);'],
])('%s: %j raises nothing', (path, text) => expectUpgrade(path, text));
