// Every operation through each front that offers it, warm, on one folder of skills.
//   node fronts.js FRONT|starts|floors|peers FOLDER   prints the rows as JSON
import { spawnSync } from 'node:child_process'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { binary, packageRoot } from '../__test__/helpers/home.js'
import { connectLines } from '../__test__/helpers/lines.js'
import { connect } from '../__test__/helpers/mcp.js'
import { MOST_FOR_DSH, benchCatalog, homeWith } from './catalog.js'
import { measureTurn } from './dsh.js'
import { QUERIES, TIMED_ELSEWHERE, furnish, jobs } from './jobs.js'
import { median, timed } from './pool.js'
import { indexWithMiniSearch } from './search.js'

/** A job is repeated until it has had this long, at least three times and at most 200. */
const PATIENCE_MS = 200
const LEAST_RUNS = 3

/** The median time of `work`, after one run that warms it. `prepare` gives its argument, and is not timed. */
async function typical(work, prepare = () => {}) {
  await work(await prepare())
  const [times, start] = [[], performance.now()]
  while (times.length < LEAST_RUNS || (performance.now() - start < PATIENCE_MS && times.length < 200)) {
    const argument = await prepare()
    times.push(await timed(() => work(argument)))
  }
  return median(times)
}

function command(place, [program, ...argv], input) {
  const { status, stdout, stderr } = spawnSync(program, argv, { cwd: place.workspace, env: place.env, input, maxBuffer: Infinity })
  if (status !== 0) throw new Error(`${argv.join(' ')} failed: ${stderr}${stdout.subarray(-500)}`)
  return stdout
}

/** For a front that cannot call every operation: a process for each call, so that nothing goes on watching the disk. */
const callAside = (place) => async (method, params) => {
  const { ok, result, error } = JSON.parse(command(place, [binary, '--io'], JSON.stringify({ id: 1, method, params })))
  if (!ok) throw new Error(error.message)
  return result
}

async function timeEach(all, call, run) {
  const times = []
  for (const job of all) times.push(run(job) && (await typical(run(job), () => job.params(call))))
  return times
}

/** Each gives the jobs' times in ms, with a hole where it does not offer one. */
const FRONTS = {
  addon(place, all) {
    const { call } = place.plugin()
    return timeEach(all, call, ({ operation }) => (params) => call(operation, params))
  },
  cli: (place, all) => timeEach(all, callAside(place), ({ cli }) => cli && ((params) => command(place, [binary, ...cli(params)]))),
  io(place, all) {
    const call = connectLines(place)
    return timeEach(all, call, ({ operation }) => (params) => call(operation, params))
  },
  async mcp(place, all) {
    const server = await connect(place, { tools: 'default,memory' })
    return timeEach(all, callAside(place), ({ mcp }) => mcp && ((params) => server.text(mcp, params)))
  },
  /** The model is scripted beforehand. A job whose state lasts for one call only gets a turn of its own. */
  async dsh(place, all) {
    place.write({ 'home/.dsh/repertoire/config.json': '{"tools":"full"}' })
    const [offered, trips] = [all.filter(({ dsh }) => dsh), new Map()]
    for (const turn of [offered.filter(({ once }) => !once), ...offered.filter(({ once }) => once).map((job) => [job])]) {
      const calls = [{ name: 'skill_search', args: { query: 'wait for the index' } }]
      for (const job of turn) {
        for (let run = 0; run < (job.once ? 1 : LEAST_RUNS); run++) calls.push({ job, name: job.dsh, args: await job.params(callAside(place)) })
      }
      const times = (await measureTurn(place, [packageRoot], calls)).trips
      for (const job of turn) trips.set(job, median(times.filter((_, at) => calls[at].job === job)))
    }
    return all.map((job) => trips.get(job))
  },
}
export const FRONT_NAMES = Object.keys(FRONTS)

/** `work(place, world)` in a furnished home whose personal zone is `folder`. */
async function inHome(folder, work) {
  const place = homeWith(folder)
  try {
    return await work(place, furnish(place, readdirSync(folder)[0]))
  } finally {
    await place.remove()
  }
}

/** Rows of `{ job, front, ms }`. Each front has a home of its own, in the same state. */
const benchFront = (front, folder) =>
  inHome(folder, async (place, world) => {
    const all = jobs(world)
    const { operations } = JSON.parse(readFileSync(join(packageRoot, 'manifest.json'), 'utf8'))
    const untimed = operations.filter(({ name }) => !TIMED_ELSEWHERE.includes(name) && !all.some(({ operation }) => operation === name))
    if (untimed.length > 0) throw new Error(`bench/jobs.js has no job for ${untimed.map(({ name }) => name)}`)
    const times = await FRONTS[front](place, all)
    return all.map(({ operation, label }, at) => ({ job: `\`${operation}\`${label ? `, ${label}` : ''}`, front, ms: times[at] }))
  })

/** The same rows for what it costs to start a front. */
const benchStarts = (folder) =>
  inHome(folder, async (place, { name }) => {
    const npm = [process.execPath, join(packageRoot, 'bin', 'repertoire.js')]
    const starts = []
    for (let run = 0; run < LEAST_RUNS; run++) {
      let server
      starts.push(await timed(async () => (server = await connect(place))))
      await server.client.close()
    }
    return [
      { job: '`--version`', front: 'cli', ms: await typical(() => command(place, [binary, '--version'])) },
      { job: '`skill.open`, with Node', front: 'npm command', ms: await typical(() => command(place, [...npm, 'open', name])) },
      { job: 'start and `initialize`', front: 'mcp', ms: median(starts) },
    ]
  })

/** And for the floors: a loop over the files in Node, and parsing the whole list as a caller must. */
const benchFloors = (folder) =>
  inHome(folder, async (place) => {
    const list = command(place, [binary, 'list', '--json']).toString()
    return [
      { job: 'reading every file', front: 'Node', ms: await typical(() => readdirSync(folder).forEach((name) => readFileSync(join(folder, name, 'SKILL.md')))) },
      { job: 'parsing the whole list', front: 'Node', ms: await typical(() => JSON.parse(list)) },
    ]
  })

/** And for the peers, beside our own first list. They are not run beyond `MOST_FOR_DSH` skills. */
async function benchPeers(folder) {
  const fits = readdirSync(folder).length <= MOST_FOR_DSH
  const { repertoire, dsh } = await benchCatalog(folder, { runs: 1, sides: fits ? ['repertoire', 'dsh'] : ['repertoire'] })
  const index = fits && indexWithMiniSearch(folder)
  let turn = 0
  return [
    { job: 'first list, empty cache', front: 'addon', ms: repertoire.first_list_ms },
    { job: 'first list, empty cache', front: "DSH's provider", ms: dsh?.first_list_ms },
    { job: 'warm search', front: 'MiniSearch', ms: fits ? await typical(() => index.search(QUERIES[turn++ % QUERIES.length]).slice(0, 5)) : undefined },
  ]
}

if (process.argv[1] === import.meta.filename) {
  const [part, folder] = process.argv.slice(2)
  const other = { starts: benchStarts, floors: benchFloors, peers: benchPeers }[part]
  process.stdout.write(JSON.stringify(await (other ? other(folder) : benchFront(part, folder))))
}
