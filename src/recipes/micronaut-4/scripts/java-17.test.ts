import { expect, test } from 'vitest';
import { upgraded } from '../../../../tests/support/micronaut-scripts.ts';

const WORKFLOW = '.github/workflows/ci.yml';

test.each([
  ['.java-version', '1.8\n', '17\n'],
  ['.java-version', '21\n', '21\n'],
  ['.sdkmanrc', 'java=11.0.2-open\nmaven=3.8.1\n', 'java=17.0.15-tem\nmaven=3.8.1\n'],
  ['.tool-versions', 'nodejs 11.1\njava temurin-11.0.2+9\n', 'nodejs 11.1\njava temurin-17.0.15+6\n'],
  [
    'Dockerfile',
    'FROM gradle:jdk11 AS a\n# FROM openjdk:8\nFROM eclipse-temurin:11-jre\n',
    'FROM gradle:jdk17 AS a\n# FROM openjdk:8\nFROM eclipse-temurin:17-jre\n',
  ],
  [WORKFLOW, "with:\n  java-version: '11' # 8\n", "with:\n  java-version: '17' # 8\n"],
  [
    'gradle-wrapper.properties',
    'distributionUrl=https\\://a.example/gradle-7.5.1-all.zip\n',
    'distributionUrl=https\\://a.example/gradle-8.11.1-all.zip\n',
  ],
  [
    'maven-wrapper.properties',
    'distributionUrl=https://a.example/3.6.3/apache-maven-3.6.3-bin.zip',
    'distributionUrl=https://a.example/3.9.11/apache-maven-3.9.11-bin.zip',
  ],
])('%s moves: %j', async (file, before, after) => {
  const { text, found } = await upgraded({ [file]: before });
  expect([text(file), found]).toEqual([after, []]);
});

test.each([
  ['Dockerfile', '\nFROM openjdk:8-jre-alpine\n'],
  ['Dockerfile', '\nFROM eclipse-temurin:11-jre@sha256:abc\n'],
  ['Dockerfile', '\nFROM gcr.io/distroless/java11-debian11\n'],
  ['.sdkmanrc', '\njava=22.3.r11-grl\n'],
  [WORKFLOW, 'matrix:\n  java: [11, 17]\n'],
  ['gradle-wrapper.properties', 'distributionSha256Sum=abc\ndistributionUrl=https://a.example/gradle-7.5-bin.zip\n'],
])('%s goes to a person: %j', async (file, content) => {
  const { changed, findings } = await upgraded({ [file]: content });
  expect([changed, findings]).toMatchObject([[], [{ file, line: 2, needsPerson: true }]]);
});
