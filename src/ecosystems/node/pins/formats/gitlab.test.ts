import { test } from 'vitest';
import { expectUpgrade } from '../fixture.ts';

test('images, variables and matrices move', () =>
  expectUpgrade(
    '.gitlab-ci.yml',
    `variables:
  V: "«18→24»"
  PG: "18"
default:
  image: { name: "node:\${V}" }
.template:
  image: $CI_DEPENDENCY_PROXY_GROUP_IMAGE_PREFIX/node:$TAG-alpine
lint:
  extends: .template
  variables: { TAG: «16→24» }
  script: [!reference [.template, script]]
test:
  image: node:$N
  parallel:
    matrix:
      - N: ["16", "18"«→, "24"»]
        PG: ["18"]
`,
  ));

test('a variable from the project settings goes to a person', () =>
  expectUpgrade('.gitlab-ci.yml', 'image: node:$V\n', ['1: pin-unfollowed, needs a person']));
