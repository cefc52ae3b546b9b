import { expect, test } from 'vitest';
import { getJson, setJson } from './edit-json.ts';

test.each([
  ['a value', '{ "a" :  {"b":"1"} }', '{ "a" :  {"b":"2"} }'],
  ['a key on one line', '{"a": {"x": [1,2]}}', '{"a": {"x": [1,2], "b": "2"}}'],
  ['an empty object', '{\n  "a": {}\n}\n', '{\n  "a": {\n    "b": "2"\n  }\n}\n'],
  [
    'tabs, CRLF and a byte order mark',
    '\uFEFF{\r\n\t"x": [1,  2]\r\n}',
    '\uFEFF{\r\n\t"x": [1,  2],\r\n\t"a": {\r\n\t\t"b": "2"\r\n\t}\r\n}',
  ],
])('setting a value moves no other byte: %s', (_, before, after) => {
  expect(setJson(before, ['a', 'b'], '2')).toBe(after);
  expect(getJson(after, ['a', 'b'])).toBe('2');
});
