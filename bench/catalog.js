// Listing beside DSH's built-in provider and beside just reading the files, each from a new process and an empty cache.
import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { createHome, execute } from '../__test__/helpers/home.js'
import { host } from '../scripts/host.js'
import { median } from './pool.js'

/** DSH's provider needs minutes beyond this. */
export const MOST_FOR_DSH = 10_000

/** A home whose personal zone is that folder. */
export function homeWith(folder) {
  const place = createHome()
  mkdirSync(dirname(place.personal), { recursive: true })
  symlinkSync(folder, place.personal, 'junction')
  return place
}

async function measure(side, folder) {
  const place = homeWith(folder)
  const script = fileURLToPath(new URL('first-list.js', import.meta.url))
  const { status, stdout, stderr } = await execute(host.node, [script, side, folder], { cwd: place.workspace, env: place.env, timeout: 1_800_000 })
  await place.remove()
  if (status !== 0) throw new Error(`${side} failed: ${stderr}`)
  return JSON.parse(stdout)
}

/** For each side, the medians of `skills`, `first_list_ms`, `rss_mb` and `after_edit_ms`. The sides take turns. */
export async function benchCatalog(folder, { runs, sides = ['files', 'repertoire', 'dsh'] }) {
  const results = Object.fromEntries(sides.map((side) => [side, []]))
  for (let run = 0; run < runs; run++) for (const side of sides) results[side].push(await measure(side, folder))
  const medians = (all) => Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((one) => one[key]))]))
  return Object.fromEntries(sides.map((side) => [side, medians(results[side])]))
}
