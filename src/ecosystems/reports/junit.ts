import { XMLParser } from 'fast-xml-parser';
import { failureMessage } from './failure-message.ts';
import type { Outcome } from './outcome.ts';

type Element = Record<string, unknown>;

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The test cases of a JUnit XML report. Any other text has none. */
export function readJunit(xml: string): Outcome[] {
  if (!/<test(suite|case)/.test(xml)) return [];
  const unreadable: Outcome = {
    runner: 'junit',
    file: '',
    titles: ['(unreadable report)'],
    status: 'failed',
    message: 'A JUnit report is incomplete or malformed.',
  };
  // The parser closes open elements itself, which would make a pass of a case that was cut before its failure.
  const cut = xml.includes('<testsuite') && xml.lastIndexOf('<testcase') > xml.lastIndexOf('</testsuite');
  if (cut) return [unreadable];
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    parseTagValue: false,
    alwaysCreateTextNode: true,
    // A document may declare entities that expand without bound.
    processEntities: false,
    isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  });
  try {
    const document: Element = parser.parse(xml);
    return [document, ...children(document, 'testsuites')].flatMap((element) => casesIn(element, []));
  } catch {
    return [unreadable];
  }
}

function casesIn(element: Element, suites: string[]): Outcome[] {
  const failedItself = 'error' in element || 'failure' in element;
  return [
    ...(failedItself ? [outcomeOf(element, suites)] : []),
    ...children(element, 'testcase').map((testCase) => outcomeOf(testCase, suites)),
    ...children(element, 'testsuite').flatMap((suite) => casesIn(suite, [...suites, text(suite, '@name')])),
  ];
}

function outcomeOf(testCase: Element, suites: string[]): Outcome {
  const titles = [...new Set([...suites, text(testCase, '@classname'), text(testCase, '@name')])];
  const name = { runner: 'junit', file: '', titles };
  const [failure] = [...children(testCase, 'failure'), ...children(testCase, 'error')];
  if (failure) {
    const [summary, detail] = [text(failure, '@message'), text(failure, '#text')];
    const message = failureMessage(detail.includes(summary) ? detail : `${summary}\n${detail}`);
    return { ...name, status: 'failed', message };
  }
  if (/^(fail(ed|ure)?|error)$/.test(text(testCase, '@status'))) return { ...name, status: 'failed' };
  const skipped = 'skipped' in testCase || /^(skipped|disabled|notrun)$/.test(text(testCase, '@status'));
  if (skipped) return { ...name, status: 'skipped' };
  return { ...name, status: 'passed', retried: 'flakyFailure' in testCase || 'flakyError' in testCase };
}

function children(element: Element, name: string): Element[] {
  const value = element[name];
  return Array.isArray(value) ? value.map((child) => Object(child)) : [];
}

function text(element: Element, key: string): string {
  const value = element[key];
  if (typeof value !== 'string') return '';
  return value.replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|(\w{2,4}));/gi, (entity, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name ?? ''] ?? entity),
  );
}
