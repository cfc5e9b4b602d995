import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { pastLimits, storm } from './helpers/faults.js'
import { execute, skillText, testHome } from './helpers/index.js'

test.skipIf(process.platform === 'win32')('eight processes on one home, some of them killed, lose nothing', async () => {
  const { killed, failed, lost } = await storm(testHome(), { rounds: 8, killShare: 0.4 })
  expect({ failed, lost }).toEqual({ failed: [], lost: [] })
  expect(killed).toBeGreaterThan(0)
})

test.runIf(process.platform === 'linux')('input past each limit is refused by name within 512 MB', async () => {
  expect((await pastLimits(testHome())).filter(({ refused }) => !refused)).toEqual([])
})

// Only Linux lists a process's threads and descriptors.
test.runIf(process.platform === 'linux')('many calls leave no threads, descriptors or memory behind', async () => {
  const place = testHome({ 'home/.dsh/skills/pdf/SKILL.md': skillText('pdf', 'Fill in a form.') })
  const script = fileURLToPath(new URL('helpers/calls.js', import.meta.url))
  const { stdout } = await execute(process.execPath, ['--expose-gc', script, '5000'], { cwd: place.workspace, env: place.env })
  const { before, after } = JSON.parse(stdout)
  expect(after.descriptors).toBe(before.descriptors)
  // A pool's thread may be between two jobs.
  expect(after.threads).toBeLessThanOrEqual(before.threads + 2)
  expect(after.heap_bytes - before.heap_bytes).toBeLessThan(1e6)
})
