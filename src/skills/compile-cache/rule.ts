import { defineRule } from 'drover';
import { scriptsOfGates, writeScripts } from 'drover/toolkit';

const SWITCH = 'DISABLE_V8_COMPILE_CACHE=1';
const TOOL = /(?<=^|(?:&&|\|\||;)\s*|cross-env )(?=(?:eslint|webpack|webpack-cli|xo|standard|parcel)(?:\s|$))/g;

export default defineRule({
  async fixes(repo, { gates }) {
    const scripts = (await scriptsOfGates(repo, gates)).flatMap((script) => {
      const command = withoutCache(script.command);
      return command === script.command ? [] : { ...script, command };
    });
    const summary = `Run ${scripts.map(({ name }) => name).join(' and ')} with ${SWITCH}`;
    return scripts.length > 0 ? [{ summary, kind: 'tooling', apply: (fresh) => writeScripts(fresh, scripts) }] : [];
  },
});

export function withoutCache(command: string): string {
  return command.replace(TOOL, `${SWITCH} `);
}
