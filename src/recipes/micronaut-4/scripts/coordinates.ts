import { jvm } from 'drover/toolkit';
import type { Module } from './modules.ts';

/** `group:artifact`, with a version where the old one says nothing about the new one. */
const RENAMED: Record<string, string> = {
  'io.micronaut:micronaut-parent': 'io.micronaut.platform:micronaut-parent',
  'io.micronaut:micronaut-bom': 'io.micronaut.platform:micronaut-platform',
  'io.micronaut.build:micronaut-maven-plugin': 'io.micronaut.maven:micronaut-maven-plugin',
  'io.micronaut:micronaut-validation': 'io.micronaut.validation:micronaut-validation',
  'io.micronaut:micronaut-session': 'io.micronaut.session:micronaut-session',
  'io.micronaut.configuration:micronaut-jdbc-hikari': 'io.micronaut.sql:micronaut-jdbc-hikari',
  'io.micronaut.test:micronaut-test-kotest': 'io.micronaut.test:micronaut-test-kotest5',
  'io.micronaut.tracing:micronaut-tracing-zipkin': 'io.micronaut.tracing:micronaut-tracing-brave-http',
  'org.hibernate:hibernate-core': 'org.hibernate.orm:hibernate-core',
  'org.hibernate:hibernate-jcache': 'org.hibernate.orm:hibernate-jcache',
  'org.hibernate:hibernate-jpamodelgen': 'org.hibernate.orm:hibernate-jpamodelgen',
  'org.hibernate:hibernate-micrometer': 'org.hibernate.orm:hibernate-micrometer',
  'org.apache.logging.log4j:log4j-slf4j-impl': 'org.apache.logging.log4j:log4j-slf4j2-impl',
  'dev.miku:r2dbc-mysql': 'io.asyncer:r2dbc-mysql:1.4.1',
  'com.wildbit.java:postmark': 'com.postmarkapp:postmark:1.11.1',
  'javax.inject:javax.inject': 'jakarta.inject:jakarta.inject-api:2.0.1',
  'javax.validation:validation-api': 'jakarta.validation:jakarta.validation-api:3.1.1',
  'javax.persistence:javax.persistence-api': 'jakarta.persistence:jakarta.persistence-api:3.1.0',
  'javax.transaction:javax.transaction-api': 'jakarta.transaction:jakarta.transaction-api:2.0.1',
};

/** APIs that other libraries may still want as `javax`. They move only with the Micronaut module that is built on them. */
const OPTIONAL_APIS: { module: RegExp; packages: string[]; renamed: Record<string, string> }[] = [
  {
    module: /^io\.micronaut\.email:/,
    packages: ['mail', 'activation'],
    renamed: { 'com.sun.mail:javax.mail': 'org.eclipse.angus:angus-mail:2.0.5' },
  },
  {
    module: /^io\.micronaut\.servlet:/,
    packages: ['servlet'],
    renamed: { 'javax.servlet:javax.servlet-api': 'jakarta.servlet:jakarta.servlet-api:6.1.0' },
  },
  {
    module: /^io\.micronaut\.jaxrs:/,
    packages: ['ws.rs'],
    renamed: { 'org.jboss.resteasy:jaxrs-api': 'jakarta.ws.rs:jakarta.ws.rs-api:3.1.0' },
  },
  {
    module: /^io\.micronaut\.jms:/,
    packages: ['jms'],
    renamed: { 'javax.jms:javax.jms-api': 'jakarta.jms:jakarta.jms-api:3.1.0' },
  },
];

/** In Micronaut 3's BOM, and with no successor in Micronaut 4's. */
const DROPPED =
  /^io\.micronaut(\.(ignite|netflix|rxjava1|configuration):|:micronaut-tracing$|\.groovy:.*gorm|.*:micronaut-(hibernate-jpa-spring|aws-cdk|coherence-grpc-(client|test))$)/;

export const VALIDATION_PROCESSOR = { group: 'io.micronaut.validation', artifact: 'micronaut-validation-processor' };

export function coordinatesOf(notation: string): jvm.Coordinates {
  const [group = '', artifact = '', version] = notation.split(':');
  return { group, artifact, version };
}

export const isDropped = (coordinates: jvm.Coordinates): boolean => DROPPED.test(jvm.nameOf(coordinates));

const apisOf = ({ declared }: Pick<Module, 'declared'>): typeof OPTIONAL_APIS =>
  OPTIONAL_APIS.filter(({ module }) => declared.some((one) => module.test(jvm.nameOf(one))));

/** Such as `servlet`, for `javax.servlet`. */
export const optionalPackages = (module: Module): string[] => apisOf(module).flatMap(({ packages }) => packages);

export function successorOf(
  old: jvm.Coordinates,
  module: Pick<Module, 'declared'>,
  isProcessor: boolean = false,
): jvm.Coordinates | undefined {
  const name = jvm.nameOf(old);
  if (isProcessor && name === 'io.micronaut:micronaut-validation') return VALIDATION_PROCESSOR;
  if (old.group === 'org.codehaus.groovy' && !/eclipse/.test(old.artifact)) {
    return { group: 'org.apache.groovy', artifact: old.artifact };
  }
  const notation = RENAMED[name] ?? apisOf(module).find(({ renamed }) => renamed[name])?.renamed[name];
  return notation ? coordinatesOf(notation) : undefined;
}
