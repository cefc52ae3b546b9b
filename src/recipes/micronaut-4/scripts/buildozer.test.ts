import { execa } from 'execa';
import { expect, test } from 'vitest';
import { upgraded } from '../../../../tests/support/micronaut-scripts.ts';

const answering = (exitCode: number) => async () => ({ exitCode, output: 'no such rule\n', durationMs: 0 });
const bazel = { buildozer: ['add deps //a|//b'] };

test('a command reaches buildozer as it was written, through a real shell', async () => {
  const line = `comment it's\\ $(exit) \`exit\` "%s"|//a:b`;
  const received: string[] = [];
  async function run(command: string) {
    received.push((await execa('sh', ['-c', `buildozer() { cat; }; ${command}`])).stdout);
    return { exitCode: 3, output: '', durationMs: 0 };
  }
  await upgraded({}, { bazel: { buildozer: [line] }, run });
  expect(new Set(received)).toEqual(new Set([line]));
});

test.each([
  [2, 'buildozer failed on "add deps //a|//b": no such rule'],
  [127, 'buildozer is not on the PATH'],
])('exit status %i fails the step, with its cause', async (exitCode, cause) => {
  await expect(upgraded({}, { bazel, run: answering(exitCode) })).rejects.toThrow(cause);
});

test('what the sources need and no BUILD file names goes to a person', async () => {
  const { findings } = await upgraded(
    {
      'a/BUILD':
        '"@maven//:io_micronaut_micronaut_http_server_netty", "@maven//:io_micronaut_validation_micronaut_validation"',
      'a/A.java': 'import javax.validation.Valid;',
      'tools/BUILD.bazel': '"@maven//:io_micronaut_validation_micronaut_validation_processor"',
    },
    { own: /^a\// },
  );
  expect(findings).toMatchObject([
    {
      file: 'a/BUILD',
      message: expect.stringContaining('need io.micronaut:micronaut-jackson-databind. '),
      needsPerson: true,
    },
  ]);
});
