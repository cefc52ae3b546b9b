import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test.each([
  'node:«16.3.0→24.16.0»-bullseye-slim',
  'node:«gallium→krypton»-alpine',
  'node:«20→24»-alpine3.21',
  '--platform=$BUILDPLATFORM docker.io/library/node:«16→24» AS build',
  'registry.example.com:5000/node:«16→24»',
  '${REGISTRY}/node:«16→24»',
  'cimg/node:«16.3→24.16»-browsers',
  'public.ecr.aws/lambda/nodejs:«18.2023.11.18.01→24»-arm64',
  'gcr.io/distroless/nodejs«20→24»-debian12:nonroot',
  'mcr.microsoft.com/devcontainers/typescript-node:«1-18→24»-bookworm',
  'node:26-alpine3.23',
  'node:24@sha256:abc',
  'calico/node:v3.18.0',
  'registry.example.com/calico/node:v3.18.0',
  'kindest/node:v1.18.0',
  'node-app:18',
  'prom/node-exporter:v1.8.0',
  '${BASE}',
])('FROM %s', (image) => expectUpgrade('Dockerfile', `FROM ${image}\n`));

test.each([
  'node:«14-stretch→24-bookworm»',
  'node:«16-alpine3.15→24-alpine3.24»',
  'node:«20.18.1-alpine3.21→24.16.0-alpine3.24»',
  'gcr.io/distroless/nodejs«18-debian11→24-debian12»',
  'gcr.io/distroless/nodejs«:16-debug→24-debian12:debug»',
  '«circleci/node:14-buster→cimg/node:24.16»-browsers',
])('FROM %s changes its base, which raises the risk', (image) =>
  expectUpgrade('Dockerfile', `FROM ${image}\n`, ['1: image-rebased, risk 3']),
);

test('an image that may not be a mirror raises the risk', () =>
  expectUpgrade('Dockerfile', 'FROM hub.example.com/base/node:«18→24»', ['1: image-unconfirmed, risk 3']));

test.each([
  ['FROM node:18@sha256:abc', 'pin-digest'],
  ['FROM node@sha256:abc', 'pin-digest'],
  ['ARG NODE_VERSION=18\nFROM node:${NODE_VERSION}@sha256:abc', 'pin-digest'],
  ['FROM node:${VERSION}', 'pin-unfollowed'],
  ['FROM node:', 'pin-invalid'],
  ['FROM ${NODE_IMAGE}', 'pin-unfollowed'],
  ['FROM node:lts-buster', 'pin-manual'],
  ['FROM acme/node:18', 'pin-manual'],
  ['FROM cypress/browsers:node18.12.0-chrome107', 'pin-manual'],
  ['ARG NODE_VERSION=18\nFROM acme/base:$NODE_VERSION', 'pin-manual'],
  ['ENV NODE_VERSION=18.1.0 NODE_SHA256=abc', 'pin-manual'],
  ['ARG A=18\nARG B=2\nFROM node:$A.$B', 'pin-manual'],
])('%j stays and goes to a person', (text, code) => expectUpgrade('Dockerfile', text, [`1: ${code}, needs a person`]));

test('a floating tag is reported', () => expectUpgrade('Dockerfile', 'FROM node:alpine', ['1: pin-floating']));

test('variables are followed to their defaults, and stages are not images', () =>
  expectUpgrade(
    'deploy/api.Dockerfile',
    [
      '\uFEFF# FROM node:14 é😀',
      'ARG V="«18→24»" OTHER=18 TAG=""',
      'ARG BASE=node:${V}-slim',
      'from $BASE as node',
      'ARG V=3',
      'FROM \\',
      '  node:${TAG:-«18.1→24.16»}',
      'FROM node:$V',
      'ENV NODE_VERSION «18.1.0→24.16.0»',
      'COPY --from=node /a /a',
      'COPY --from=node:«18→24» /b /b',
    ].join('\r\n'),
  ));

test.each(['Dockerfile.md', 'Dockerfile.dockerignore', 'dockerfile_test.go'])('%s is no Dockerfile', (path) =>
  expectUpgrade(path, 'FROM node:18\n'),
);
