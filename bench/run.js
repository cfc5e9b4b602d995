// Runs the benchmarks on the release build, and prints their tables. docs/performance.md has the method.
//   npm run bench -- [PART...] [--eval FOLDER] [--cases FILE] [--sizes 10,1000] [--runs N] [--fronts addon,cli]
import { readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { execute, packageRoot } from '../__test__/helpers/home.js'
import { host, installHost } from '../scripts/host.js'
import { run } from '../scripts/run.js'
import { benchCases } from './cases.js'
import { MOST_FOR_DSH, benchCatalog } from './catalog.js'
import { corpus } from './corpus.js'
import { benchDsh } from './dsh.js'
import { reportFaults } from './faults.js'
import { FRONT_NAMES } from './fronts.js'
import { benchMemory } from './memory.js'
import { benchModel } from './model.js'
import { benchPage } from './page.js'
import { readSkills, withSkills } from './pool.js'
import { ratio, table } from './report.js'
import { benchAtScale, benchBesideMiniSearch, benchRanking } from './search.js'
import { benchSources } from './sources.js'

const text = { type: 'string' }
const { values, positionals } = parseArgs({ allowPositionals: true, options: { eval: text, cases: text, sizes: text, runs: text, fronts: text } })
const runs = Number(values.runs ?? 3)
const sets = values.eval && resolve(process.env.INIT_CWD ?? '.', values.eval)
const sizes = values.sizes?.split(',').map(Number)

/** `work(folder, count)` on each corpus and on the real pool, as `[label, result]`. */
async function onEach(usual, work) {
  const results = []
  for (const count of sizes ?? usual) results.push([count, await work(corpus(count), count)])
  const pool = sets && readSkills(sets, 'pool')
  if (pool) results.push([`${pool.length.toLocaleString('en')} real`, await withSkills(pool, (place) => work(place.personal, pool.length))])
  return results
}

const peerTable = (title, rows) =>
  table(
    title,
    ['Job', 'Ours, ms', 'Peer', 'Peer, ms', 'Ratio', 'Target'],
    rows.map(({ job, ours_ms, peer, peer_ms, target }) => [job, ours_ms, peer, peer_ms, ratio(peer_ms, ours_ms), ratio(target, 1)]),
  )

/** Hit rates by set, and whatever else `results` holds. */
function rankingTables(title, results) {
  const entries = Object.entries(results)
  const rates = entries.filter(([, value]) => value?.hit1 !== undefined)
  table(title, ['Set', 'Hit@1', 'Hit@3', 'Hit@5'], rates.map(([set, rate]) => [set, ...Object.values(rate).map(String)]))
  const others = entries.filter((entry) => !rates.includes(entry))
  const flat = others.flatMap(([key, value]) => (typeof value === 'object' ? Object.entries(value) : [[key, value]]))
  table(`${title}: other figures`, ['Figure', 'Value'], flat)
}

const PARTS = {
  async catalog() {
    const results = await onEach([10, 100, 1000, 10_000, 100_000], (folder, count) =>
      benchCatalog(folder, { runs, sides: count > MOST_FOR_DSH ? ['files', 'repertoire'] : undefined }),
    )
    const beside = (key, { repertoire, dsh }) => [repertoire[key], dsh?.[key], ratio(dsh?.[key], repertoire[key])]
    table(
      "Listing, beside DSH's provider",
      ['Skills', 'Reading the files, ms', 'First list, ms', 'DSH', 'Ratio', 'One edit, ms', 'DSH', 'Ratio', 'Memory, MB', 'DSH', 'Ratio'],
      results.map(([label, sides]) => [label, sides.files.first_list_ms, ...['first_list_ms', 'after_edit_ms', 'rss_mb'].flatMap((key) => beside(key, sides))]),
    )
  },

  async fronts() {
    const parts = values.fronts?.split(',') ?? ['floors', 'peers', 'starts', ...FRONT_NAMES]
    const results = await onEach([10, 1000, 10_000, 100_000], async (folder) => {
      const rows = []
      // A process each, so that no front pays for the garbage of another.
      for (const part of parts) {
        const { status, stdout, stderr } = await execute(host.node, [join(packageRoot, 'bench', 'fronts.js'), part, folder], { timeout: 3_600_000 })
        if (status !== 0) throw new Error(`${part} failed: ${stderr}`)
        rows.push(...JSON.parse(stdout))
      }
      return rows
    })
    const order = [...new Set(results[0][1].map(({ job }) => job))]
    const rows = results[0][1].map(({ job, front }, at) => ({ job, front, times: results.map(([, rows]) => rows[at].ms) }))
    const offered = rows.filter(({ times }) => times[0]).toSorted((first, second) => order.indexOf(first.job) - order.indexOf(second.job))
    const tenfold = results.flatMap(([size], at) => (size === results[at - 1]?.[0] * 10 ? [at] : []))
    const growth = (times) => ratio(Math.max(0, ...tenfold.map((at) => times[at] / times[at - 1] || 0)), 1)
    table(
      'Every operation through each front, ms',
      ['Operation', 'Front', ...results.map(([label]) => label), 'Growth'],
      offered.map(({ job, front, times }) => [job, front, ...times, growth(times)]),
    )
  },

  async dsh() {
    const results = await onEach([10, 1000, MOST_FOR_DSH], (folder) => benchDsh(folder, { skill: readdirSync(folder)[0], runs }))
    const row = (label, pick) => [label, ...results.map(([, sides]) => pick(sides))]
    table(
      'A real DSH turn',
      ['', ...results.map(([label]) => label)],
      [
        row('First request without the bundle, ms', (sides) => sides.without.first_request_ms),
        row('First request with it, ms', (sides) => sides.with.first_request_ms),
        row('Ratio', (sides) => ratio(sides.without.first_request_ms, sides.with.first_request_ms)),
        row('Request without the bundle, characters', (sides) => sides.without.request_chars),
        row('Request with it, characters', (sides) => sides.with.request_chars),
        row('`skill` round trip without the bundle, ms', (sides) => sides.without.tool_round_trip_ms),
        row('`skill` round trip with it, ms', (sides) => sides.with.tool_round_trip_ms),
      ],
    )
  },

  async search() {
    if (!sets) return
    rankingTables('Search by keywords', await benchRanking(sets))
    const { repertoire, minisearch } = await benchBesideMiniSearch(sets, { runs })
    const beside = (job, key, target) => ({ job, ours_ms: repertoire[key], peer: 'MiniSearch', peer_ms: minisearch[key], target })
    peerTable('Search on the real pool', [beside('first answer, empty cache', 'first_answer_ms', 3), beside('warm query', 'warm_query_ms', 20)])
    table('Search at 10,000 real skills', ['Figure', 'Value'], Object.entries(await benchAtScale(sets, 10_000)))
  },

  model: async () => sets && rankingTables('Search with the model', await benchModel(sets)),
  sources: async () => peerTable('Sources', await benchSources({ runs, sizes })),
  async memory() {
    const rows = []
    for (const count of sizes ?? [10_000, 100_000]) rows.push(...(await benchMemory({ count })))
    peerTable('Memory', rows)
  },
  page: async () => table('The settings page at 10,000 skills', ['Figure', 'Value'], Object.entries(await benchPage(corpus(10_000)))),
  faults: reportFaults,

  async cases() {
    if (!values.cases) return
    const { count, misread, misjudged } = await benchCases(resolve(process.env.INIT_CWD ?? '.', values.cases))
    table('Reading cases', ['Cases', 'Read wrongly', 'Doctor differs from DSH'], [[count, misread.join(', ') || 0, misjudged.join(', ') || 0]])
  },
}

const unknown = positionals.find((part) => !(part in PARTS))
if (unknown) throw new Error(`there is no part \`${unknown}\`; use ${Object.keys(PARTS).join(', ')}`)
installHost()
if (positionals.length === 1) await PARTS[positionals[0]]()
else {
  // A process each: one that an earlier part has made large is slow to start the commands that it times.
  const options = Object.entries(values).flatMap(([name, value]) => [`--${name}`, value])
  for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) run(process.execPath, ['bench/run.js', part, ...options])
}
