import { Arg, Copy, DockerfileParser, Env, From } from 'dockerfile-ast';
import { image } from '../dialects/image.ts';
import { isNodeVariable, namedLiteral } from '../dialects/named.ts';
import type { Format, Pin, Span } from '../pin.ts';
import { pinsAt, reportOnly, withFallback } from '../place.ts';
import { slice } from '../splice.ts';
import { lineStarts } from '../syntax/lines.ts';
import { expand, shellVariables } from '../variables.ts';

type Range = ReturnType<From['getRange']>;

interface Declaration {
  name: string;
  value: Span;
  /** Before the first FROM. No other declaration can choose an image. */
  global: boolean;
}

export const dockerfile: Format = {
  globs: [
    '**/{Dockerfile,dockerfile,Containerfile}',
    '**/{Dockerfile,Containerfile}[._-]!(*md|*dockerignore|*snap|js|ts|*.js|*.ts|json|yml|yaml)',
    '**/dockerfile[._-]{dev,development,prod,production,test,ci,local,build}',
    '**/*[.-]{Dockerfile,dockerfile,Containerfile,containerfile}',
  ],
  mentions: /node|nvm|cypress/i,
  read({ text }) {
    const { images, declarations } = parseDockerfile(text);
    const named = declarations
      .filter(({ name }) => isNodeVariable(name))
      .flatMap(({ value }) => pinsAt(value, namedLiteral, 'runtime'));
    const checksummed = /node\w{0,30}(?:sha|checksum)|\b[\da-f]{64}\b.{0,40}node/i.test(text);
    return withFallback(
      images.flatMap((reference) => imagePins(reference, declarations)),
      checksummed ? named.map((pin) => reportOnly(pin, 'Its checksum must move with it, by hand.')) : named,
    );
  },
};

/** The build arguments that decide which Node image a Dockerfile uses. */
export function nodeArguments(text: string): Set<string> {
  const { images, declarations } = parseDockerfile(text);
  const names = images.flatMap((reference) => {
    const pins = imagePins(reference, declarations);
    const holds = ({ start, text: value }: Span) =>
      pins.some((pin) => pin.at >= start && pin.at < start + value.length);
    return declarations.filter(({ value }) => holds(value)).map(({ name }) => name);
  });
  return new Set(names);
}

function imagePins(reference: Span, declarations: Declaration[]): Pin[] {
  const variables = shellVariables((name, at) => {
    const declared = declarations.findLast(
      (candidate) => candidate.global && candidate.name === name && candidate.value.start < at,
    );
    return declared && [declared.value];
  });
  const pins = pinsAt(reference, image, 'runtime', variables);
  if (pins.length > 0) return pins;
  // Some other image is chosen by the Node version, and may have no tag for the new one.
  const covers = expand(reference, variables).flat();
  return declarations
    .filter(({ name, value }) => isNodeVariable(name) && covers.some((piece) => piece.start === value.start))
    .flatMap(({ value }) => pinsAt(value, namedLiteral, 'runtime'))
    .map((pin) => reportOnly(pin, 'It picks the tag of an image that is not an official one, so change it by hand.'));
}

function parseDockerfile(text: string): { images: Span[]; declarations: Declaration[] } {
  const starts = lineStarts(text);
  const offset = ({ line, character }: Range['start']) => (starts[line] ?? 0) + character;
  const spanOf = (range: Range): Span => {
    const span = { start: offset(range.start), text: text.slice(offset(range.start), offset(range.end)) };
    return /^(["']).*\1$/.test(span.text) ? slice(span, 1, span.text.length - 1) : span;
  };
  const images: Span[] = [];
  const declarations: Declaration[] = [];
  const stages = new Set<string>();
  const addImage = (range: Range | null | undefined) => {
    if (range && !stages.has(spanOf(range).text.toLowerCase())) images.push(spanOf(range));
  };
  for (const instruction of DockerfileParser.parse(text).getInstructions()) {
    if (instruction instanceof From) {
      addImage(instruction.getArguments()[0]?.getRange());
      stages.add(instruction.getBuildStage()?.toLowerCase() ?? '');
    } else if (instruction instanceof Copy) {
      const flag = instruction.getFlags().find((candidate) => candidate.getName() === 'from');
      addImage(flag?.getValueRange());
    } else if (instruction instanceof Arg || instruction instanceof Env) {
      for (const property of instruction.getProperties()) {
        const range = property.getValueRange();
        if (range) declarations.push({ name: property.getName(), value: spanOf(range), global: stages.size === 0 });
      }
    }
  }
  return { images, declarations };
}
