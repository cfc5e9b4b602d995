// Each operation on the catalog through each front that offers it, warm, on one folder of skills.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { binary, packageRoot } from '../__test__/helpers/home.js'
import { connectLines } from '../__test__/helpers/lines.js'
import { connect } from '../__test__/helpers/mcp.js'
import { homeWith } from './catalog.js'
import { median, timed } from './pool.js'

const QUERIES = ['convert a spreadsheet into a chart for the monthly report', 'debug a slow postgres migration', '检查合同并生成报告', 'review the oauth webhook code']
/** A job is repeated until it has had this long, at least three times and at most 200. */
const PATIENCE_MS = 400

let serial = 0
const query = () => QUERIES[serial++ % QUERIES.length]
const fresh = () => `forged-${serial++}`
const SCRIPT = { name: 'bench-kit', script: 'scripts/go.sh' }
const PURPOSE = 'Stands in for a skill that a user has just made.'

/** `[operation, params, command line, MCP tool]`, for the skill `name`. */
export const jobs = (name) => [
  ['system.ping', () => ({}), () => ['--version']],
  ['catalog.ls', () => ({}), () => ['list']],
  ['catalog.ls', () => ({ limit: 40 }), () => ['list', '--limit', '40'], 'skill_list'],
  ['catalog.search', () => ({ query: query() }), () => ['search', query()], 'skill_search'],
  ['session.step', () => ({ message: query() })],
  ['skill.open', () => ({ name }), () => ['open', name], 'skill_load'],
  ['skill.peek', () => ({ name: SCRIPT.name, path: SCRIPT.script }), () => ['peek', SCRIPT.name, SCRIPT.script], 'skill_read'],
  ['skill.drop', () => ({ name })],
  ['skill.run', () => SCRIPT, () => ['run', SCRIPT.name, SCRIPT.script]],
  ['skill.check', () => ({ name }), () => ['check', name]],
  ['skill.inspect', () => ({ name })],
  ['catalog.doctor', () => ({ name }), () => ['doctor', name]],
  ['catalog.status', () => ({}), () => ['status']],
  ['catalog.audit', () => ({}), () => ['audit']],
  ['hot.add', () => ({ name }), () => ['hot', 'add', name]],
  ['skill.forge', () => ({ name: fresh(), description: PURPOSE }), () => ['forge', fresh(), '-d', PURPOSE]],
]

async function typical(work) {
  await work()
  const times = []
  for (let spent = 0; times.length < 3 || (spent < PATIENCE_MS && times.length < 200); spent += times.at(-1)) times.push(await timed(work))
  return median(times)
}

/**
 * `rows` of `{ job, addon, cli, io, mcp }` in milliseconds, and:
 *   initialize_ms   from starting `serve` to its answer to `initialize`
 *   npm_open_ms     `open` through the npm package's command, Node's start included
 */
export async function benchFronts(folder) {
  const place = homeWith(folder)
  place.write({ 'workspace/.dsh/skills/bench-kit/SKILL.md': `---\ndescription: ${PURPOSE}\n---\n`, 'workspace/.dsh/skills/bench-kit/scripts/go.sh': 'echo done' })
  const name = readdirSync(folder)[0]
  function command(program, argv) {
    const { status, stderr } = spawnSync(program, argv, { cwd: place.workspace, env: place.env, maxBuffer: Infinity })
    if (status !== 0) throw new Error(`${argv} failed: ${stderr}`)
  }
  const rows = jobs(name).map(([operation, params]) => ({ job: params().limit ? `${operation}, one page` : operation }))
  /** One front at a time, so that none watches the disk while another is timed. */
  async function through(front, start) {
    const own = { ...place, cleanups: [], defer: (cleanup) => own.cleanups.push(cleanup) }
    const runner = await start(own)
    for (const [index, job] of jobs(name).entries()) {
      const work = runner(...job)
      if (work) rows[index][front] = await typical(work)
    }
    for (const cleanup of own.cleanups) await cleanup()
  }
  try {
    await through('cli', () => (_operation, _params, argv) => argv && (() => command(binary, argv())))
    await through('addon', (own) => {
      const plugin = place.plugin()
      own.defer(() => plugin.dispose())
      return (operation, params) => () => plugin.call(operation, params())
    })
    await through('io', (own) => {
      const call = connectLines(own)
      return (operation, params) => () => call(operation, params())
    })
    let initialize_ms
    await through('mcp', async (own) => {
      let server
      initialize_ms = await timed(async () => (server = await connect(own)))
      return (_operation, params, _argv, tool) => tool && (() => server.text(tool, { ...params(), ...(tool === 'skill_search' && { limit: 5 }) }))
    })
    return { rows, initialize_ms, npm_open_ms: await typical(() => command(process.execPath, [join(packageRoot, 'bin', 'repertoire.js'), 'open', name])) }
  } finally {
    await place.remove()
  }
}
