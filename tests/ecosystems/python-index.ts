import { createHash } from 'node:crypto';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { serve } from '../support/registry.ts';

interface Release {
  name: string;
  version: string;
  requires?: string[];
  yanked?: boolean;
  python?: string;
  /** With this, it is published as source only, and the code runs when it is built. */
  build?: string;
}

const PACK = `
import base64, io, json, sys, tarfile, zipfile
def wheel(name, version, requires):
    data, info = io.BytesIO(), "%s-%s.dist-info/" % (name, version)
    files = {
        name + ".py": "VERSION = %r\\n" % version,
        info + "METADATA": "Metadata-Version: 2.1\\nName: %s\\nVersion: %s\\n" % (name, version) + "".join("Requires-Dist: %s\\n" % each for each in requires),
        info + "WHEEL": "Wheel-Version: 1.0\\nGenerator: test\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
    }
    files[info + "RECORD"] = "".join(path + ",,\\n" for path in [*files, info + "RECORD"])
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in files.items(): archive.writestr(path, text)
    return "%s-%s-py3-none-any.whl" % (name, version), data.getvalue()
def pack(name, version, requires=(), build=None, **rest):
    file, built = wheel(name, version, requires)
    if build is None: return file, built
    data = io.BytesIO()
    files = {
        "pyproject.toml": '[build-system]\\nrequires = []\\nbuild-backend = "backend"\\nbackend-path = ["."]\\n',
        "backend.py": "%s\\ndef build_wheel(folder, *a, **k):\\n    with open(folder + '/' + %r, 'wb') as out: out.write(%r)\\n    return %r\\n" % (build, file, built, file),
    }
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo("%s-%s/%s" % (name, version, path))
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return "%s-%s.tar.gz" % (name, version), data.getvalue()
print(json.dumps([[file, base64.b64encode(data).decode()] for file, data in (pack(**each) for each in json.load(sys.stdin))]))
`;

/** A package index on loopback, for as long as the test runs. With a login, it serves nobody else. */
export async function startIndex(releases: readonly Release[], login?: string) {
  const { stdout } = await execa('python3', ['-I', '-c', PACK], { input: JSON.stringify(releases) });
  const files = (JSON.parse(stdout) as [string, string][]).map(([file, data], index) => {
    const bytes = Buffer.from(data, 'base64');
    return { ...releases[index], file, bytes, hash: createHash('sha256').update(bytes).digest('hex') };
  });
  const server = await serve(({ url = '', headers }, response) => {
    if (login && headers.authorization !== `Basic ${btoa(login)}`) return void response.writeHead(401).end();
    const links = files
      .filter(({ name }) => url === `/simple/${name}/`)
      .map(({ file, hash, yanked, python = '' }) => {
        const notes = `${python && ` data-requires-python="${python.replace('>', '&gt;')}"`}${yanked ? ' data-yanked=""' : ''}`;
        return `<a href="/files/${file}#sha256=${hash}"${notes}>${file}</a>`;
      });
    const archive = files.find(({ file }) => url === `/files/${file}`)?.bytes;
    const body = archive ?? Buffer.from(`<!DOCTYPE html><html><body>${links.join('\n')}</body></html>`);
    const type = archive ? 'application/octet-stream' : 'text/html';
    response.writeHead(archive || links.length > 0 ? 200 : 404, {
      'content-type': type,
      'content-length': body.length,
    });
    response.end(body);
  });
  onTestFinished(() => server.close());
  const url = `${server.url}simple`;
  return {
    url,
    withLogin: url.replace('//', `//${login}@`),
    hashOf: (name: string, version: string) =>
      files.find((each) => each.name === name && each.version === version)?.hash,
  };
}
