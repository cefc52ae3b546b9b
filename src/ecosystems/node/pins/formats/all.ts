import type { Format } from '../pin.ts';
import { appveyor } from './appveyor.ts';
import { azurePipelines } from './azure-pipelines.ts';
import { circleci } from './circleci.ts';
import { scripts, sourceCode } from './commands.ts';
import { compose } from './compose.ts';
import { devcontainer } from './devcontainer.ts';
import { dockerfile } from './dockerfile.ts';
import { functionSettings, serverless } from './function-runtimes.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import { imageBasedCi, otherYaml } from './other-yaml.ts';
import { packageJson } from './package-json.ts';
import { pnpmWorkspace } from './pnpm-workspace.ts';
import { dotenv, npmrc } from './settings-file.ts';
import { terraform } from './terraform.ts';
import { fly, mise, netlify, proto } from './toml-settings.ts';
import { toolVersions } from './tool-versions.ts';
import { travis } from './travis.ts';
import { versionFile } from './version-file.ts';

/** A file belongs to the first format that matches it. Among pins of one role, an earlier format is believed first. */
export const EDITED_FORMATS: readonly Format[] = [
  versionFile,
  toolVersions,
  mise,
  proto,
  packageJson,
  npmrc,
  pnpmWorkspace,
  dockerfile,
  github,
  gitlab,
  circleci,
  azurePipelines,
  travis,
  appveyor,
  compose,
  serverless,
  functionSettings,
  terraform,
  netlify,
  fly,
  devcontainer,
  dotenv,
  imageBasedCi,
  otherYaml,
];

/** Their pins are reported and never rewritten. */
export const REPORTED_FORMATS: readonly Format[] = [scripts, sourceCode];
