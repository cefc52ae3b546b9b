// What the platform BOM of DEFAULT_VERSION manages, for builds that cannot take a version from it.

export const DEFAULT_VERSION = '4.10.8';
export const PLATFORM_GROUP = 'io.micronaut.platform';
export const JAVA = 17;
export const KOTLIN = '1.9.25';

/** Micronaut's modules are released apart, one for each group. */
export interface Release {
  /** The property of Micronaut's parent POM that holds its version. */
  property: string;
  version: string;
}

/** By the last part of their group. Each has a higher major than under Micronaut 3. */
const VERSIONS = new Map(
  Object.entries({
    core: '4.10.15',
    maven: '4.11.6',
    acme: '5.5.0',
    aot: '2.9.0',
    aws: '4.11.0',
    azure: '5.12.0',
    beanvalidation: '4.8.0',
    cache: '5.3.0',
    cassandra: '6.7.0',
    coherence: '5.1.0',
    crac: '2.7.0',
    data: '4.14.3',
    discovery: '4.7.2',
    elasticsearch: '5.10.0',
    email: '2.10.1',
    flyway: '7.9.2',
    gcp: '5.13.1',
    graphql: '4.8.0',
    groovy: '4.7.0',
    grpc: '4.12.0',
    jaxrs: '4.10.0',
    jms: '4.3.0',
    jmx: '4.7.0',
    kafka: '5.9.0',
    kotlin: '4.7.0',
    kubernetes: '7.1.1',
    liquibase: '6.9.0',
    micrometer: '5.13.2',
    microstream: '2.9.0',
    mongodb: '5.7.0',
    mqtt: '3.7.0',
    multitenancy: '5.8.0',
    nats: '4.9.0',
    neo4j: '6.11.0',
    objectstorage: '2.10.0',
    openapi: '6.19.3',
    oraclecloud: '5.5.2',
    picocli: '5.9.0',
    problem: '3.9.0',
    r2dbc: '6.2.0',
    rabbitmq: '4.8.0',
    reactor: '3.9.1',
    redis: '6.9.0',
    rss: '4.8.1',
    rxjava2: '2.9.0',
    rxjava3: '3.9.0',
    security: '4.15.1',
    serde: '2.16.2',
    servlet: '5.6.0',
    session: '4.8.0',
    spring: '5.12.0',
    sql: '6.3.3',
    test: '4.10.2',
    testresources: '2.10.1',
    toml: '2.8.0',
    tracing: '7.2.0',
    validation: '4.12.0',
    views: '5.9.0',
    xml: '4.8.0',
  }),
);
const PROPERTIES: Record<string, string> = {
  beanvalidation: 'micronaut.hibernate.validator.version',
  maven: 'micronaut-maven-plugin.version',
  mongodb: 'micronaut.mongo.version',
  objectstorage: 'micronaut.object.storage.version',
  serde: 'micronaut.serialization.version',
  testresources: 'micronaut.test.resources.version',
  xml: 'micronaut.jackson.xml.version',
};

export const RELEASES: ReadonlyMap<string, Release> = new Map(
  [...VERSIONS].map(([name, version]) => [
    name === 'core' ? 'io.micronaut' : `io.micronaut.${name}`,
    { property: PROPERTIES[name] ?? `micronaut.${name}.version`, version },
  ]),
);

export const isMicronautGroup = (group: string): boolean => /^io\.micronaut(\.|$)/.test(group);
