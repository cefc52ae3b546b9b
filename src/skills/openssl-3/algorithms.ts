import { type Source, type Spot, type Syntax, syntax, valuesOf } from 'drover/toolkit';

const CREATES = /\bcreate(Hash|Hmac|Cipheriv|Decipheriv)\b/;
/** What Node 16 has and Node 18 refuses. Triple DES, as `des3` or `des-ede…`, is still there. */
const REFUSED =
  /^((rsa-)?(md4|mdc2)(withrsa\w*)?|whirlpool|blowfish|(bf|cast5?|desx?|idea|rc[24]|seed)(-(cbc|cfb[18]?|ecb|ofb|40|64|128|hmac-md5))*)$/i;
const PLAIN_WORD = /^(bf|cast|des|idea|seed)$/i;

/** The name may be far from the call, so any literal counts. A plain word must be seen to reach the call. */
export function refusedAlgorithms(source: Source): Spot[] {
  const mayHold = /['"`](rsa-md|md[c4]|whirlpool|blowfish|bf|cast|des|idea|rc[24]|seed)/i.test(source.text);
  if (!mayHold || !CREATES.test(source.text)) return [];
  const literals = source.root.findAll({ rule: { kind: 'string_fragment', regex: `(?i)${REFUSED.source}` } });
  return literals.flatMap((fragment) => {
    const node = fragment.parent();
    const subject = syntax.stringOf(node);
    if (!node || subject !== fragment.text()) return [];
    // A list of candidates, from which the code keeps those that Node has.
    if (syntax.is(node.parent(), 'array') && /\bget(Hashes|Ciphers)\b/.test(source.text)) return [];
    const isNamedSo = /^[\w$.]*(algo|cipher)\w*\s*[:=]/i.test(node.parent()?.text() ?? '');
    if (PLAIN_WORD.test(subject) && !isNamedSo && !isPassed(source, node)) return [];
    return { node, subject, message: `OpenSSL 3 refuses ${subject}.` };
  });
}

function isPassed(source: Source, literal: Syntax): boolean {
  const callee = { field: 'function', regex: `${CREATES.source}\\)?$` };
  return source.root
    .findAll({ rule: { kind: 'call_expression', has: callee } })
    .flatMap((call) => valuesOf(source, syntax.argumentsOf(call)[0]))
    .some((value) => syntax.same(value, literal));
}
