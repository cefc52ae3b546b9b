// The classes and packages that have another name on Micronaut 4.

/** The rest of `javax.annotation` is JSR 305's or the JDK's, and stays. */
const ANNOTATIONS = ['Generated', 'ManagedBean', 'PostConstruct', 'PreDestroy', 'Priority', 'Resource', 'Resources'];
const JAKARTA = ['inject', 'validation', 'persistence', 'transaction', 'annotation.security', 'annotation.sql'];
const JWT = 'security.token.jwt';

/** From, to, and the classes, all under `io.micronaut`. `Old>New` changes its name too. */
const MOVED: [from: string, to: string, classes: string][] = [
  ['data.jdbc.annotation', 'data.annotation.sql', 'ColumnTransformer JoinColumn JoinColumns JoinTable'],
  ['transaction.annotation', 'transaction.annotation', 'TransactionalAdvice>Transactional'],
  ['transaction.hibernate5', 'transaction.hibernate', 'HibernateTransactionManager MicronautSessionContext'],
  ['transaction.jdbc', 'data.connection.jdbc.advice', 'DelegatingDataSource'],
  [
    `${JWT}.bearer`,
    'security.token.bearer',
    'AccessRefreshTokenLoginHandler BearerTokenConfiguration BearerTokenConfigurationProperties BearerTokenReader',
  ],
  [
    `${JWT}.cookie`,
    'security.token.cookie',
    'AbstractAccessTokenCookieConfigurationProperties AccessTokenCookieConfiguration CookieLoginHandler',
  ],
  [
    `${JWT}.cookie`,
    'security.token.cookie',
    'RefreshTokenCookieConfiguration RefreshTokenCookieConfigurationProperties JwtCookieLoginHandler>TokenCookieLoginHandler',
  ],
  [
    `${JWT}.cookie`,
    'security.token.cookie',
    'JwtCookieClearerLogoutHandler>TokenCookieClearerLogoutHandler JwtCookieTokenReader>TokenCookieTokenReader',
  ],
  [`${JWT}.cookie`, 'security.token.cookie', 'JwtCookieConfigurationProperties>TokenCookieConfigurationProperties'],
  [
    `${JWT}.endpoints`,
    'security.endpoints',
    'OauthController OauthControllerConfiguration OauthControllerConfigurationProperties TokenRefreshRequest',
  ],
  [
    `${JWT}.generator`,
    'security.token.generator',
    'AccessRefreshTokenGenerator AccessTokenConfiguration AccessTokenConfigurationProperties DefaultAccessRefreshTokenGenerator',
  ],
  [
    `${JWT}.generator.claims`,
    'security.token.claims',
    'ClaimsAudienceProvider ClaimsGenerator JwtIdGenerator>JtiGenerator',
  ],
  [`${JWT}.generator.claims`, 'security.token', 'JwtClaims>Claims'],
  [
    `${JWT}.render`,
    'security.token.render',
    'AccessRefreshToken BearerAccessRefreshToken BearerTokenRenderer TokenRenderer',
  ],
];

export const CLASSES: ReadonlyMap<string, string> = new Map([
  ...ANNOTATIONS.map((name): [string, string] => [`javax.annotation.${name}`, `jakarta.annotation.${name}`]),
  ...MOVED.flatMap(([from, to, classes]) =>
    classes.split(' ').map((one): [string, string] => {
      const [old, next = old] = one.split('>');
      return [`io.micronaut.${from}.${old}`, `io.micronaut.${to}.${next}`];
    }),
  ),
]);

/** Packages with no class left, which Java refuses to import with `.*`. */
export const EMPTIED: readonly string[] = ['bearer', 'cookie', 'render'].map((name) => `io.micronaut.${JWT}.${name}`);

/** `optional` are further packages under `javax` that move in this module. */
export function newName(name: string, optional: readonly string[] = []): string | undefined {
  const isUnder = (prefix: string): boolean => name === prefix || name.startsWith(`${prefix}.`);
  const type = /^(?:[a-z]\w*\.)+[A-Z]\w*/.exec(name)?.[0] ?? '';
  const moved = CLASSES.get(type);
  if (moved) return moved + name.slice(type.length).replace(/^\.JWT_ID$/, '.TOKEN_ID');
  if (isUnder('io.micronaut.caffeine')) return name.replace('io.micronaut', 'com.github.benmanes');
  if (isUnder('com.wildbit.java.postmark')) return name.replace('com.wildbit.java', 'com.postmarkapp');
  // `javax.transaction.xa` is the JDK's.
  const isJakarta =
    [...JAKARTA, ...optional].some((one) => isUnder(`javax.${one}`)) && !isUnder('javax.transaction.xa');
  return isJakarta ? name.replace('javax', 'jakarta') : undefined;
}
