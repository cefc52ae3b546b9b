// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Kotlin and Groovy interpolate so.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as jvm from './index.ts';

const names = (file: string, text: string): string[] => jvm.qualifiedNames(file, text).map(({ name }) => name);

test.each([
  ['A.java', '// c.d\ra.b'],
  ['A.java', 'a.b(\'"\', "c.d \\" e.f"); /* g.h */ String s = """\n i.j "k.l" """; // m.n'],
  ['A.kt', 'fun `it\'s`() = "c.d ${a.b("e.f")}" /* /* g.h */ i.j */ + """k.l\\""""'],
  ['A.groovy', "x = ~/c.d'/; y = 4 / a.b / 2; z = '''e.f'''; w = $/g.h/$; v = 'i.j ${k.l}'"],
])('in %s, comments and strings are not code', (file, text) => {
  expect(names(file, text)).toEqual(['a.b']);
});

test.each([
  ['class A {\n  void f() {\n}', '`{` is never closed on line 1'],
  ['class A {\n  String s = "a;\n}', 'a string is never closed on line 2'],
  ['class A {\n  int = = 3;\n}', 'a syntax error on line 2'],
  ['('.repeat(9000), 'nests deeper'],
])('a broken file is refused with its cause and line: %#', (text, cause) => {
  expect(() => jvm.parseSource('A.java', text)).toThrow(cause);
});

test('any text is tokenised to the same length, or refused by name', () => {
  const piece = fc.constantFrom(
    '"',
    "'",
    '"""',
    '/*',
    '*/',
    '//',
    '\n',
    '${',
    '}',
    '{',
    '\\',
    '/',
    'a',
    '😀',
    '`',
    '=',
  );
  fc.assert(
    fc.property(fc.constantFrom('A.java', 'A.kt', 'A.groovy'), fc.array(piece), (file, pieces) => {
      const text = pieces.join('');
      let length: number | string;
      try {
        length = jvm.tokensOf(file, text).code.length;
      } catch (error) {
        length = (error as { code: string }).code;
      }
      expect([text.length, 'broken-source']).toContain(length);
    }),
    { seed: 4, numRuns: 1000 },
  );
});

test('an import goes among its like, once, with the line ending of the file', () => {
  const text = 'package a;\r\n\r\nimport io.a.A;\r\nimport io.c.*;\r\n\r\nimport java.util.List;\r\nclass A {}';
  const added = jvm.addImport('A.java', text, 'io.b.B');
  expect(added).toBe(text.replace('import io.c', 'import io.b.B;\r\nimport io.c'));
  expect(jvm.addImport('A.java', added, 'io.c.C')).toBe(added);
  expect(jvm.removeImport('A.java', added, 'io.b.B')).toBe(text);
  expect(jvm.addImport('A.kt', 'package a\n\nclass A', 'b.B')).toBe('package a\n\nimport b.B\n\nclass A');
});

test.each([
  [
    'A.java',
    'import m.Get;\n/* é😀 */ @Controller("/a") class A { @Get(uri = "/b") String f(@Body String c) { return c; } }',
  ],
  [
    'A.kt',
    'import m.Get as G\nfun interface I { fun g() }\n@Controller("/a")\nclass A {\n  @G(uri = "/b") fun f(@Body c: String) = c\n}\n',
  ],
])('the declarations of %s have their annotations', (file, text) => {
  const annotated = jvm
    .withMembers(jvm.declarationsIn(file, text))
    .flatMap(({ kind, name, annotations }) =>
      annotations.map((one) => [kind, name, one.name, jvm.stringsOf(one.arguments.value ?? one.arguments.uri)]),
    );
  expect(annotated).toEqual([
    ['class', 'A', 'Controller', ['/a']],
    ['method', 'f', 'Get', ['/b']],
    ['parameter', 'c', 'Body', []],
  ]);
});
