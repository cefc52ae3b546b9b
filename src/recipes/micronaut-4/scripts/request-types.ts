import { jvm } from 'drover/toolkit';

/** Under `io.micronaut.security`. The handlers take the type of the response too. */
const GENERIC = [
  'authentication.AuthenticationProvider',
  'filters.AuthenticationFetcher',
  'handlers.LoginHandler',
  'handlers.LogoutHandler',
  'handlers.RedirectingLoginHandler',
  'rules.SecurityRule',
  'token.jwt.validator.GenericJwtClaimsValidator',
  'token.jwt.validator.JwtClaimsValidator',
  'token.reader.TokenReader',
  'token.reader.TokenResolver',
  'token.validator.TokenValidator',
];

/** Security's interfaces now take the request's type as a parameter. Its old type keeps every signature as it was. */
export function addRequestTypes(file: string, text: string): string {
  if (!text.includes('io.micronaut.security')) return text;
  const { code } = jvm.tokensOf(file, text);
  const imports = jvm.importsIn(file, text);
  const any = file.endsWith('.kt') ? '<*>' : '<?>';
  const needed = new Set<string>();
  const splices = GENERIC.flatMap((type) => {
    const name = type.slice(type.lastIndexOf('.') + 1);
    if (!jvm.meaningsOf(name, imports).includes(`io.micronaut.security.${type}`)) return [];
    const parameters = name.endsWith('Handler') ? ['HttpRequest', 'MutableHttpResponse'] : ['HttpRequest'];
    // Not before a constant or `.class`, nor where the type is tested or, in Groovy, is a value.
    const raw = new RegExp(`(?<![\\w$.]|\\b(?:instanceof|is|class|interface)\\s+)${name}\\b(?!\\s*(?:[<.]|::))`, 'g');
    const isType = (at: number): boolean =>
      !file.endsWith('.groovy') || /\b(implements|extends)\s[\w\s,<>?]*$/.test(code.slice(jvm.lineStart(code, at), at));
    return [...code.matchAll(raw)]
      .filter(({ index }) => isType(index))
      .map(({ index }) => {
        for (const parameter of parameters) needed.add(`io.micronaut.http.${parameter}`);
        return jvm.insertion(index + name.length, `<${parameters.map((one) => one + any).join(', ')}>`);
      });
  });
  return [...needed].reduce((now, name) => jvm.addImport(file, now, name), jvm.splice(text, ...splices));
}
