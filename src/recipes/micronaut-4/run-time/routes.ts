import { jvm } from 'drover/toolkit';

/** Stands for every variable of a path. An answer of 404 or 400 is compared as well as any other. */
const SAMPLE = '1';

/** A path for each `@Get` of a file's controllers. One that is made from a constant or a bare placeholder has none. */
export function routesIn(file: string, text: string): string[] {
  return jvm.withMembers(jvm.declarationsIn(file, text)).flatMap((type) => {
    const controller = jvm.annotationOf(type, 'Controller');
    if (!controller) return [];
    const methods = type.members.flatMap((member) => jvm.annotationOf(member, 'Get') ?? []);
    return methods.flatMap((get) =>
      templatesOf(controller).flatMap((base) => templatesOf(get).flatMap((own) => sampleOf(`/${base}/${own}`) ?? [])),
    );
  });
}

function templatesOf({ arguments: given }: jvm.Annotation): string[] {
  const argument = given.value ?? given.uri ?? given.uris;
  if (!argument) return [''];
  return /\+\s*"|"\s*\+/.test(argument.text()) ? [] : jvm.stringsOf(argument);
}

function sampleOf(template: string): string | undefined {
  const path = template
    .replace(/\\?\$\{[^:}]+:`?([^}`]*)`?\}/g, '$1')
    .replace(/\{[?&/.#;][^}]*\}/g, '')
    .replace(/(?<!\$)\{(?:[^{}]|\{[^{}]*\})*\}/g, SAMPLE)
    .replace(/\/+/g, '/')
    .replace(/(?<=.)\/$/, '');
  return /[$\\]/.test(path) ? undefined : encodeURI(path);
}
