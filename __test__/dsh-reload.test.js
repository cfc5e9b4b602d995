import { join } from 'node:path'
import { expect, test } from 'vitest'
import { host } from '../scripts/host.js'
import { execute, skillText, testHome } from './helpers/index.js'

const RELOADS = 100

test('reloading the row gives DSH back what it had, and leaks no threads, descriptors or heap', async () => {
  const place = testHome({ 'home/.dsh/skills/pdf/SKILL.md': skillText('pdf', 'Fill in and merge PDF forms.') })
  const argv = ['--expose-gc', join(import.meta.dirname, 'helpers', 'reload.js'), String(RELOADS)]
  const { stdout, stderr } = await execute(host.node, argv, {
    cwd: place.workspace,
    env: { ...place.env, TEST_DSH_HOST: host.root },
  })
  expect(stderr).toBe('')
  const { mounted, disposed, before, after } = JSON.parse(stdout)
  expect(mounted).toEqual({ hasTools: true, provider: 'repertoire' })
  expect(disposed).toEqual({ hasTools: false, provider: 'filesystem' })
  // The margins allow for a pool that grew once. A leak would add at least one for each reload.
  expect(after.threads).toBeLessThan(before.threads + RELOADS / 10)
  expect(after.descriptors).toBeLessThan(before.descriptors + RELOADS / 10)
  expect(after.heap_bytes).toBeLessThan(before.heap_bytes + RELOADS * 15_000)
})
