import { expect, test } from 'vitest'
import { testHome } from './helpers/index.js'
import { dshVerdicts } from './helpers/verdicts.js'

const plain = (name, more = '') => `---\nname: ${name}\ndescription: Words.\n${more}---\nBody\n`

/** Each gets a name of its own, and gives a SKILL.md. */
const FORMS = [
  plain,
  (name) => `\ufeff${plain(name)}`,
  (name) => plain(name).replaceAll('\n', '\r\n'),
  (name) => Buffer.from(`\ufeff${plain(name)}`, 'utf16le'),
  (name) => Buffer.concat([Buffer.from(plain(name)), Buffer.from([0xd6, 0xd0])]),
  (name) => `${plain(name)}\0`,
  (name) => plain(name).replaceAll('\n', '\r'),
  (name) => plain(name).replaceAll(': ', ':\u00a0'),
  (name) => plain(name).replace(': ', ':\u00a0'),
  (name) => `\n${plain(name)}`,
  (name) => plain(name).replace('---\n', '--- \n'),
  (name) => plain(name).replace('---\nBody', '--- \nBody'),
  (name) => plain(name).replace('---\nBody\n', '---'),
  (name) => plain(name).replace('---\nBody\n', ''),
  (name) => plain(name).replace('name:', 'Name:'),
  (name) => plain(name).replace('description:', 'Description:'),
  (name) => plain(name).replace(': ', ':\t'),
  (name) => plain(name).replace(`name: ${name}\n`, ''),
  (name) => plain(name.toUpperCase()),
  (name) => plain(`" ${name}"`),
  (name) => plain(`${name}-${'x'.repeat(80)}`),
  () => plain('4096'),
  () => plain('"8192"'),
  () => plain('2024-02-29'),
  () => plain('周报'),
  ...['Use when: asked', '@scope', '"Open" quote', '[a list]', '12', '""', '" "', '>\n  Folded: text', 'yes', 'A # remark', '\n  Wrapped\n  text'].map(
    (description) => (name) => plain(name).replace('Words.', description),
  ),
  ...[
    'hint: [a] [b]',
    'a: 1\na: 2',
    'a: 1\nA: 2',
    'metadata:\n  a: 1\n  a: 2',
    'metadata: text',
    'a: &x [1]\nb: *x',
    'a: *missing',
    'a: {{x}}',
    'a: !custom x',
    'a:\n\t- tab',
    'a: [\n  1,\n]',
    'a: [\n1\n]',
    'a: "one\ntwo"',
    'disable-model-invocation: "YES"',
    'disable-model-invocation: 0',
    'disable-model-invocation: maybe',
    'disable-model-invocation:',
    'Disable-Model-Invocation: true',
    'user-invocable: off',
    'userInvocable: true',
  ].map((lines) => (name) => plain(name, `${lines}\n`)),
]

test("the doctor's verdict for DSH is what the real DSH does", async () => {
  const files = {
    ...Object.fromEntries(FORMS.map((form, index) => [`form-${index}/SKILL.md`, form(`form-${index}`)])),
    'flat.md': plain('flat'),
    'LOUD.MD': plain('loud'),
    'lower/skill.md': plain('lower'),
    'group/nested/SKILL.md': plain('nested'),
    'a-first/SKILL.md': plain('twice', 'copy: 1\n'),
    'twice/SKILL.md': plain('twice'),
  }
  const place = testHome(Object.fromEntries(Object.entries(files).map(([path, content]) => [`home/.dsh/skills/${path}`, content])))
  const { doctor, dsh } = await dshVerdicts(place)
  expect(doctor).toEqual(dsh)
  expect(dsh.length).toBeGreaterThan(15)
})
