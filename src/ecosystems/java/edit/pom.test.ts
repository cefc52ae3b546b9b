import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as jvm from './index.ts';

const POM = `<project>
    <parent>
        <groupId>acme</groupId>
        <artifactId>parent</artifactId> <!-- ours -->
        <version>1</version>
        <relativePath />
    </parent>
    <artifactId>orders</artifactId>
    <modules></modules>
    <build/>
</project>
`;
const VALIDATION = { group: 'io.micronaut.validation', artifact: 'micronaut-validation-processor', version: '4' };

function at(xml: string, path: string): jvm.Element {
  const [element] = jvm.all(jvm.parseXml(xml, 'pom.xml'), path);
  if (!element) throw new Error(`no ${path}`);
  return element;
}

const withPlugin = (artifact: string, content: string): string =>
  `<project><build><plugins><plugin><artifactId>${artifact}</artifactId>${content}</plugin></plugins></build></project>`;
const LIST =
  '<configuration><annotationProcessorPaths><path><groupId>a</groupId><artifactId>b</artifactId></path></annotationProcessorPaths></configuration>';

test('a POM takes its group and version from its parent', () => {
  expect(jvm.readPom(POM)).toMatchObject({ group: 'acme', artifact: 'orders', version: '1', packaging: 'jar' });
  expect(jvm.readPom(POM).parent?.relativePath).toBe('');
});

test('an empty element is opened for its text or its child', () => {
  expect(jvm.setText(POM, at(POM, 'parent/relativePath'), '../a.xml')).toBe(
    POM.replace('<relativePath />', '<relativePath>../a.xml</relativePath>'),
  );
  expect(jvm.addChild(POM, at(POM, 'modules'), jvm.tag('module', 'a'))).toBe(
    POM.replace('<modules>', '<modules>\n        <module>a</module>\n    '),
  );
});

test('a comment stays on the line of its element', () => {
  expect(jvm.insertAfter(POM, at(POM, 'parent/artifactId'), '<a/>')).toBe(POM.replace('-->', '-->\n        <a/>'));
});

test('a dependency is added once, before the build, and a narrow scope is widened', () => {
  const forTests = jvm.addPomDependency(POM, { group: 'a', artifact: 'b', scope: 'test' });
  expect(forTests).toContain(
    '            <scope>test</scope>\n        </dependency>\n    </dependencies>\n    <build/>',
  );
  const widened = jvm.addPomDependency(forTests, { group: 'a', artifact: 'b' });
  expect(widened).toBe(forTests.replace('>test<', '>compile<'));
  expect(jvm.addPomDependency(widened, { group: 'a', artifact: 'b', scope: 'runtime' })).toBe(widened);
});

test('a processor joins the list of the POM, or else a list that appends to the inherited one', () => {
  const own = jvm.addPomProcessor(withPlugin('maven-compiler-plugin', LIST), VALIDATION);
  expect(jvm.pomProcessors(own).map(({ artifact }) => artifact)).toEqual(['b', VALIDATION.artifact]);
  const added = jvm.addPomProcessor(POM, VALIDATION);
  expect(added).toContain('<annotationProcessorPaths combine.children="append">');
  expect(jvm.addPomProcessor(added, VALIDATION)).toBe(added);
  expect(jvm.addPomProcessor(POM, VALIDATION, [own])).toBe(POM);
});

test('a module whose parent runs kapt adds the processor to that execution', () => {
  const parent = withPlugin(
    'kotlin-maven-plugin',
    `<executions><execution><id>kapt</id>${LIST}</execution></executions>`,
  );
  const added = jvm.addPomProcessor(POM, VALIDATION, [parent]);
  expect(jvm.readPom(added).plugins.map(({ artifact }) => artifact)).toEqual(['kotlin-maven-plugin']);
  expect(at(added, 'build/plugins/plugin/executions/execution/id').text).toBe('kapt');
  expect(jvm.addPomProcessor(added, VALIDATION, [parent])).toBe(added);
});

test('removing what was added gives back every byte, in any layout', () => {
  const layouts = fc.record({
    ending: fc.constantFrom('\n', '\r\n', ''),
    unit: fc.constantFrom('\t', '  ', ''),
    bom: fc.constantFrom('', '\uFEFF'),
    path: fc.constantFrom('parent', 'parent/version', 'modules', 'build'),
    insert: fc.constantFrom(jvm.insertAfter, jvm.insertBefore),
    value: fc.stringMatching(/^[a-z<&é]{1,8}$/),
  });
  fc.assert(
    fc.property(layouts, ({ ending, unit, bom, path, insert, value }) => {
      const xml = bom + POM.replaceAll('    ', unit).replaceAll('\n', ending);
      const added = insert(xml, at(xml, path), jvm.tag('new', [jvm.tag('value', value)]));
      const element = at(added, path.replace(/\w+$/, 'new'));
      expect(jvm.textAt(element, 'value')).toBe(value);
      expect(jvm.remove(added, element)).toBe(xml);
    }),
    { seed: 4 },
  );
});
