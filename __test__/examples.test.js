import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { execute, packageRoot, testHome } from './helpers/index.js'

const example = (name) => join(packageRoot, 'examples', name)
const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line.replaceAll('\\r\\n', '\\n')))

test('the Node harness shows the menu twice and serves three tool calls', async () => {
  const { env, workspace } = testHome()
  const { status, stdout, stderr } = await execute(process.execPath, [example('harness.js')], { env, cwd: workspace })
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
  expect(stdout.match(/add to the model's context/g)).toHaveLength(2)
  expect(stdout).toContain('# Write a changelog')
  expect(stdout).toContain('### Fixed')
  expect(stdout).toMatch(/not_found: [^]*skill-smith/)
})

test('the --io session gets the replies of its transcript', async () => {
  const { status, stdout } = await testHome().cli(['--io'], { input: readFileSync(example('session.jsonl')) })
  expect(status).toBe(0)
  expect(lines(stdout)).toMatchObject(lines(readFileSync(example('session.replies.jsonl'), 'utf8')))
})

test('the bundled skills pass a strict audit', async () => {
  const report = await testHome()
    .plugin({ config: { strict: true } })
    .call('catalog.audit')
  expect(report).toMatchObject({ ok: true, findings: [] })
})
