// The fault runs at length.
import { fileURLToPath } from 'node:url'
import { pastLimits, storm } from '../__test__/helpers/faults.js'
import { createHome, execute, skillText } from '../__test__/helpers/home.js'
import { host } from '../scripts/host.js'
import { homeWith } from './catalog.js'
import { corpus } from './corpus.js'
import { table } from './report.js'

async function within(place, work) {
  try {
    return await work(place)
  } finally {
    await place.remove()
  }
}

const measured = (script, times, skills) =>
  within(homeWith(corpus(skills)), async (place) => {
    place.write({ 'workspace/.dsh/skills/pdf/SKILL.md': skillText('pdf', 'Fill in a form.') })
    const path = fileURLToPath(new URL(`../__test__/helpers/${script}`, import.meta.url))
    const options = { cwd: place.workspace, env: place.env, timeout: 900_000 }
    const { status, stdout, stderr } = await execute(host.node, ['--expose-gc', path, String(times)], options)
    if (status !== 0) throw new Error(stderr)
    return JSON.parse(stdout)
  })

export async function reportFaults() {
  const storms = []
  for (const killShare of [0, 0.5]) {
    const { commands, killed, failed, lost } = await within(createHome(), (place) => storm(place, { rounds: 100, killShare }))
    storms.push([commands, killed, failed.join('; ') || 0, lost.join('; ') || 0])
  }
  table('Eight processes on one home', ['Commands', 'Killed', 'Others that failed', 'Lost or torn'], storms)

  const limits = await within(createHome(), (place) => pastLimits(place, { zone: true }))
  table('Past a limit, within 512 MB', ['Limit', 'Refused by name', 'ms'], limits.map(({ limit, refused, ms }) => [limit, refused ? 'yes' : 'no', ms]))

  const runs = [
    ['100,000 calls, 1,000 skills', await measured('calls.js', 100_000, 1000)],
    ['2,000 calls, 10,000 skills', await measured('calls.js', 2000, 10_000)],
    ['1,000 reloads in DSH, 100 skills', await measured('reload.js', 1000, 100)],
  ]
  const change = ({ before, after }, key, unit = 1) => `${Math.round(before[key] / unit)} → ${Math.round(after[key] / unit)}`
  table(
    'What a process holds',
    ['Run', 'Threads', 'Descriptors', 'Memory, MB', 'Longest stall, ms', 'Idle CPU, %'],
    runs.map(([label, run]) => [label, change(run, 'threads'), change(run, 'descriptors'), change(run, 'resident_bytes', 2 ** 20), run.longest_stall_ms, run.idle_cpu_percent]),
  )
}
