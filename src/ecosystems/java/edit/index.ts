// The toolkit's `jvm`. Every edit takes a file's text and returns the new text, so edits chain.

export { all, descendants, type Element, parseXml, textAt } from '../formats/xml.ts';
export { variablesIn } from '../gradle/scripts.ts';
export * from './build-file.ts';
export * from './catalog.ts';
export * from './declarations.ts';
export * from './gradle.ts';
export * from './imports.ts';
export * from './pom.ts';
export * from './pom-processors.ts';
export * from './settings.ts';
export * from './splice.ts';
export * from './syntax.ts';
export * from './tokens.ts';
export * from './xml.ts';
