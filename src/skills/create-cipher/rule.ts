import { defineRule } from 'drover';
import { type Helper, type RemovedApi, removedUses, replaceUses, sourceRule } from 'drover/toolkit';

const DERIVE: Helper = {
  name: 'deriveLegacyKey',
  module: 'crypto',
  text: `// EVP_BytesToKey with MD5, one round and no salt, as createCipher did it.
// It is weak, and is kept so that existing data stays readable.
function deriveLegacyKey(algorithm/*: string*/, password/*: string | NodeJS.ArrayBufferView*/) {
  const info = crypto.getCipherInfo(algorithm);
  if (!info) {
    throw new Error('Unknown cipher');
  }
  const length = info.keyLength + (info.ivLength || 0);
  let block/*: Buffer*/ = Buffer.alloc(0);
  let bytes/*: Buffer*/ = Buffer.alloc(0);
  while (bytes.length < length) {
    block = crypto.createHash('md5').update(block).update(password).digest();
    bytes = Buffer.concat([bytes, block]);
  }
  return {
    key: bytes.subarray(0, info.keyLength),
    iv: bytes.subarray(info.keyLength, length)
  };
}`,
};

const ADVICE = 'with the old key derivation, or existing data becomes unreadable.';

function entriesFor(kind: 'Cipher' | 'Decipher'): RemovedApi[] {
  const name = `createLegacy${kind}`;
  const text = `function ${name}(algorithm/*: string*/, password/*: string | NodeJS.ArrayBufferView*/, options/*?: object*/) {
  const derived = deriveLegacyKey(algorithm, password);
  return crypto.create${kind}iv(algorithm, derived.key, derived.iv, options);
}`;
  const common = { removed: 22, advice: `Use create${kind}iv ${ADVICE}` };
  const helper = { name, text, module: 'crypto', uses: [DERIVE] };
  return [
    { ...common, paths: [`crypto.create${kind}`], replacement: { helper } },
    { ...common, paths: [`crypto.${kind}`] },
  ];
}

const TABLE = [...entriesFor('Cipher'), ...entriesFor('Decipher')];

export default defineRule(
  sourceRule({
    code: 'create-cipher',
    readsImports: true,
    find: (source, nodes) => removedUses(source, TABLE, nodes),
    fix: {
      kind: 'cryptography',
      summary: (apis) => `Replace ${apis}, keeping the old key derivation,`,
      rewrite: replaceUses,
    },
  }),
);
