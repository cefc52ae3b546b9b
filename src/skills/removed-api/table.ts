import type { RemovedApi } from 'drover/toolkit';

function gone(removed: number, path: string, advice: string, more: Partial<RemovedApi> = {}): RemovedApi {
  return { removed, paths: [path], advice, ...more };
}

function moved(removed: number, path: string, member: string): RemovedApi {
  const advice = `Use ${path.split('.')[0]}.${member}.`;
  return gone(removed, path, advice, { successor: member.split('.')[0], replacement: { member } });
}

/** `type` is what TypeScript narrows the value to. */
function typeCheck(name: string, test: string, type?: string): RemovedApi {
  const helper = `legacy${name.replace(/^i/, 'I')}`;
  const body = test.replaceAll('$', 'value');
  const result = type ? `value is ${type}` : 'boolean';
  const text = `function ${helper}(value/*: unknown*/)/*: ${result}*/ {\n  return ${body};\n}`;
  return gone(23, `util.${name}`, `Use ${body}.`, { replacement: { inline: test, helper: { name: helper, text } } });
}

function streamModule(name: string): RemovedApi {
  const expression = `require('stream').${name}`;
  return gone(26, `_stream_${name.toLowerCase()}`, `Use ${expression}.`, { replacement: { expression } });
}

/** A member of the responses of an HTTP server. Express and the like hand them out too, hence the guess by name. */
function responseMember(name: string): string[] {
  const owners = ['http.createServer.(1)', 'https.createServer.(1)', 'http.ServerResponse.prototype'];
  return [...owners, '~res', '~response'].map((owner) => `${owner}.${name}`);
}

const OUTGOING = ['OutgoingMessage', 'ServerResponse', 'ClientRequest', 'request', 'get'].map(
  (name) => `http.${name}.()`,
);
const TLS_SERVERS = ['tls', 'https'].flatMap((module) =>
  ['createServer.()', 'Server.()', 'Server.prototype'].map((server) => `${module}.${server}`),
);
const DIRENT_PATH = '^18.17 || >=20.1';
const READDIR = ['fs.readdirSync.()', 'fs.readdir.(1)', 'fs.promises.readdir.()'];
const OPENDIR = ['fs.opendirSync.()', 'fs.opendir.(1)', 'fs.promises.opendir.()'];

/** What Node has removed since 12. `util.isArray` and `util._extend` are deprecated, and still there in 26. */
export const REMOVED: readonly RemovedApi[] = [
  ...['print', 'puts'].map((name) => gone(12, `util.${name}`, 'Use console.log or process.stdout.write.')),
  gone(12, 'util.error', 'Use console.error.'),
  moved(12, 'os.getNetworkInterfaces', 'networkInterfaces'),

  moved(14, 'os.tmpDir', 'tmpdir'),
  gone(14, 'global.GLOBAL', 'Use global.', { label: 'GLOBAL', replacement: { expression: 'global' } }),
  gone(14, 'util.types.isWebAssemblyCompiledModule', 'Use value instanceof WebAssembly.Module.'),
  gone(14, 'http.createServer.(1).flush', 'Use flushHeaders.', { label: 'response.flush' }),
  gone(16, 'module.createRequireFromPath', 'Use createRequire, with an absolute path.', {
    paths: ['module.createRequireFromPath', 'module.Module.createRequireFromPath'],
    successor: 'createRequire',
  }),
  gone(18, 'tls.parseCertString', "Use querystring.parse(text, '\\n', '='), which also decodes % escapes."),
  gone(20, 'crypto.DEFAULT_ENCODING', 'Setting it does nothing. Give each call its encoding.', { isSetting: true }),
  gone(21, '*.asIndexedPairs', 'Use map, with a counter.', {
    label: 'readable.asIndexedPairs',
    added: '^16.17 || >=17.5',
  }),

  moved(23, 'util.isDate', 'types.isDate'),
  moved(23, 'util.isRegExp', 'types.isRegExp'),
  typeCheck('isBoolean', "typeof $ === 'boolean'", 'boolean'),
  typeCheck('isBuffer', 'Buffer.isBuffer($)', 'Buffer'),
  typeCheck('isError', "Object.prototype.toString.call($) === '[object Error]' || $ instanceof Error"),
  typeCheck('isFunction', "typeof $ === 'function'"),
  typeCheck('isNull', '$ === null', 'null'),
  typeCheck('isNullOrUndefined', '$ === null || $ === undefined', 'null | undefined'),
  typeCheck('isNumber', "typeof $ === 'number'", 'number'),
  typeCheck('isObject', "$ !== null && typeof $ === 'object'"),
  typeCheck('isPrimitive', "$ === null || (typeof $ !== 'object' && typeof $ !== 'function')"),
  typeCheck('isString', "typeof $ === 'string'", 'string'),
  typeCheck('isSymbol', "typeof $ === 'symbol'", 'symbol'),
  typeCheck('isUndefined', '$ === undefined', 'undefined'),
  gone(23, 'util.log', 'Use console.log, with a timestamp if anything reads it.'),
  gone(23, 'process.assert', 'Use the assert module.'),
  gone(23, '', 'Use bytesWritten.', {
    label: 'bytesRead of a zlib stream',
    paths: [
      'Gzip',
      'Gunzip',
      'Deflate',
      'Inflate',
      'DeflateRaw',
      'InflateRaw',
      'Unzip',
      'BrotliCompress',
      'BrotliDecompress',
    ].map((name) => `zlib.create${name}.().bytesRead`),
    successor: 'bytesWritten',
    isData: true,
    replacement: { member: 'bytesWritten' },
  }),

  ...['enroll', 'unenroll', 'active', '_unrefActive'].map((name) =>
    gone(24, `timers.${name}`, 'Use setTimeout, clearTimeout and timeout.refresh.'),
  ),
  gone(24, 'util.getCallSite', 'Use util.getCallSites.', { successor: 'getCallSites', added: '>=22.9' }),
  ...['_headers', '_headerNames'].map((name) =>
    gone(24, '', 'Use getHeaders, getHeaderNames and setHeader.', {
      label: `response.${name}`,
      paths: [
        ...responseMember(name),
        ...[...OUTGOING, 'https.request.()', 'https.get.()', '~req'].map((owner) => `${owner}.${name}`),
      ],
      successor: ['getHeaders', 'getHeaderNames', 'getRawHeaderNames'],
      isData: true,
      isSetting: true,
    }),
  ),
  gone(24, '', 'Use setSecureContext.', {
    label: 'setOptions of a TLS server',
    paths: TLS_SERVERS.map((server) => `${server}.setOptions`),
    successor: 'setSecureContext',
  }),
  gone(24, 'tls.createSecurePair', 'Use tls.TLSSocket.'),
  gone(24, 'net._setSimultaneousAccepts', 'Delete the call.'),
  gone(24, '', 'Use parentPath.', {
    label: 'dirent.path',
    added: DIRENT_PATH,
    paths: READDIR.map((list) => `${list}.[].path`),
    successor: 'parentPath',
    isData: true,
    replacement: { member: 'parentPath' },
  }),
  gone(24, '', "Use parentPath. From opendir, path could include the entry's own name.", {
    label: 'dirent.path',
    added: DIRENT_PATH,
    paths: [...OPENDIR.map((list) => `${list}.[].path`), '~dirent.path'],
    successor: 'parentPath',
    isData: true,
  }),

  ...['F_OK', 'R_OK', 'W_OK', 'X_OK'].map((name) => moved(25, `fs.${name}`, `constants.${name}`)),
  gone(25, 'buffer.SlowBuffer', 'Use Buffer.allocUnsafeSlow.', {
    successor: 'allocUnsafeSlow',
    replacement: { inline: 'Buffer.allocUnsafeSlow($)' },
  }),
  gone(25, '', 'Use fs.rm, which also removes a plain file.', {
    label: 'The recursive option of fs.rmdir',
    paths: ['fs.rmdir', 'fs.rmdirSync', 'fs.promises.rmdir'],
    calledWith: /\brecursive['"]?\s*(:\s*true|[,}])/,
  }),
  gone(25, 'assert.CallTracker', 'Use the mock functions of node:test.', {
    paths: ['assert.CallTracker', 'assert.strict.CallTracker'],
  }),
  gone(25, 'module._debug', 'Use util.debuglog.'),

  ...['Duplex', 'PassThrough', 'Readable', 'Transform', 'Writable'].map(streamModule),
  gone(26, '_stream_wrap', 'It has no public equivalent. tls.connect takes any Duplex as its socket.'),
  gone(26, '', 'Use writeHead.', {
    label: 'response.writeHeader',
    paths: responseMember('writeHeader'),
    successor: 'writeHead',
    replacement: { member: 'writeHead' },
  }),
];
