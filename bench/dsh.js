// A real headless DSH against the scripted model, with and without the bundle.
//   node bench/dsh.js SKILLS_FOLDER SKILL_NAME [RUNS]
import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { runTurn } from '../__test__/helpers/dsh.js'
import { createHome, packageRoot } from '../__test__/helpers/home.js'
import { calling } from '../__test__/helpers/model.js'
import { installHost } from '../scripts/host.js'
import { median } from './pool.js'

/** One conversation in which the model makes these calls (`{ name, args }`), one after another. */
export async function measureTurn(place, bundles, calls) {
  const replies = [...calls.map(({ name, args }) => calling(name, args)), { text: 'Done.' }]
  const { status, stderr, requests, startedAt } = await runTurn(place, {
    prompt: 'Hello',
    replies,
    bundles,
    timeout: 1_800_000,
  })
  const failure =
    status === 0 ? requests.at(-1).results.find((text) => text.startsWith('Error')) : stderr || `exit ${status}`
  if (failure) throw new Error(`the DSH turn failed: ${failure}`)
  return {
    first_request_ms: requests[0].at - startedAt,
    request_chars: JSON.stringify(requests[0].body).length,
    trips: requests.slice(1).map(({ at }, index) => at - requests[index].at),
  }
}

/**
 * Times DSH with `skillsFolder` as its personal zone. The two sides take turns, and each figure is a median of `runs`.
 *   first_request_ms     from starting the process to the model's first request
 *   cold_request_ms      the same in the first run, when Repertoire's cache is empty
 *   tool_round_trip_ms   from a request answered with a call of `skill` to the next request
 *   request_chars        the size of the first request
 * @returns {Promise<{ without: object, with: object }>}
 */
export async function benchDsh(skillsFolder, { skill, runs = 5 }) {
  installHost()
  const opens = Array.from({ length: 3 }, () => ({ name: 'skill', args: { name: skill } }))
  const sides = [
    { key: 'without', bundles: [], place: createHome(), turns: [] },
    { key: 'with', bundles: [packageRoot], place: createHome(), turns: [] },
  ]
  try {
    for (const { place, bundles } of sides) {
      // DSH sets up a profile on its first boot, which is no part of what is measured.
      await measureTurn(place, bundles, [])
      mkdirSync(dirname(place.personal), { recursive: true })
      symlinkSync(resolve(skillsFolder), place.personal, 'junction')
    }
    for (let run = 0; run < runs; run++) {
      for (const { place, bundles, turns } of sides)
        turns.push(await measureTurn(place, bundles, opens))
    }
  } finally {
    for (const { place } of sides) await place.remove()
  }
  const summary = ({ turns }) => ({
    first_request_ms: median(turns.map((turn) => turn.first_request_ms)),
    cold_request_ms: turns[0].first_request_ms,
    tool_round_trip_ms: median(turns.flatMap(({ trips }) => trips)),
    request_chars: turns[0].request_chars,
  })
  return Object.fromEntries(sides.map((side) => [side.key, summary(side)]))
}

if (process.argv[1] === import.meta.filename) {
  const [folder, skill, runs = 5] = process.argv.slice(2)
  console.log(JSON.stringify(await benchDsh(folder, { skill, runs: Number(runs) }), undefined, 2))
}
