import { defineRule, type Finding } from 'drover';
import { matchingLines } from 'drover/toolkit';
import semver from 'semver';

/** Each with the major whose change it undoes. */
const FLAGS: readonly [pattern: string, major: number][] = [
  ['insecure-http-parser|tls-min-v1\\.[01]', 12],
  ['unhandled-rejections[= ](?:warn|none)', 15],
  ['openssl-legacy-provider|dns-result-order[= ]ipv4first', 17],
  ['no-network-family-autoselection', 20],
  ['no-experimental-global-navigator', 21],
  ['no-experimental-(?:require-module|detect-module|strip-types|websocket)', 22],
  ['no-experimental-webstorage', 25],
];
const ANY_FLAG = new RegExp(`(?:${FLAGS.map(([pattern]) => `(${pattern})`).join('|')})(?![\\w-])`, 'g');

export default defineRule({
  async inspect(repo, { node, files }) {
    return (await matchingLines(repo, files, ANY_FLAG)).map(({ file, line, match: [flag, ...groups] }): Finding => {
      const major = FLAGS[groups.findIndex(Boolean)]?.[1] ?? 0;
      const place = { code: 'legacy-flag', file, line };
      // The owners already live with a flag that did the same at the baseline, and it hides nothing of this upgrade.
      if (major <= semver.major(node.from) || major > semver.major(node.to)) {
        return { ...place, risk: 2, message: `--${flag} keeps old behaviour, as it did before the upgrade.` };
      }
      const message = `--${flag} turns off a change of Node ${major}, so the gates cannot show what that breaks.`;
      return { ...place, risk: 3, needsPerson: true, message };
    });
  },
});
