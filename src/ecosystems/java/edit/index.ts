// The toolkit's `jvm`. Every edit takes a file's text and returns the new text, so edits chain.

export { all, descendants, type Element, parseXml, textAt } from '../formats/xml.ts';
export * from './pom.ts';
export * from './pom-processors.ts';
export * from './splice.ts';
export * from './xml.ts';
