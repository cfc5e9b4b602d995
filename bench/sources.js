// Install, list and an update that finds nothing, beside two installers from npm. Each is a whole process on a
// local git repository, in an empty home.
import { cpSync, existsSync, readdirSync } from 'node:fs'
import { dirname, delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { binary, createHome, execute, packageRoot } from '../__test__/helpers/home.js'
import { host } from '../scripts/host.js'
import { run } from '../scripts/run.js'
import { corpus } from './corpus.js'
import { median, timed } from './pool.js'

const PEERS = join(packageRoot, '.cache', 'installers')
const TARGETS = { install: 3, 'first list': 10, list: 10, 'no-op update': 5 }
/** Beyond this, openskills needs minutes: its update clones once for each skill. */
const MOST_FOR_OPENSKILLS_UPDATE = 100

const peer = (name) => [host.node, join(PEERS, 'node_modules', '.bin', name)]
/** The first after an install finds no cache. */
const lists = (success) => ({ 'first list': [['list'], success], list: [['list'], success] })

/** Each tool's command, where it installs, and for each job its arguments and what it prints on success. */
const tools = (url, count) => ({
  repertoire: {
    command: [binary],
    folder: 'home/.dsh/repertoire/installed',
    jobs: { install: [['install', url, '--all'], /installed\./], ...lists(/skills;/), 'no-op update': [['update'], /up to date/] },
  },
  'skills@1.7.4': {
    command: peer('skills'),
    folder: 'workspace/.claude/skills',
    jobs: {
      install: [['add', url, '--skill', '*', '--agent', 'claude-code', '--yes'], /Installed/],
      ...lists(/Project Skills/),
      'no-op update': [['update', '--project', '--yes'], /Updated|up to date/],
    },
  },
  'openskills@1.5.0': {
    command: peer('openskills'),
    folder: 'workspace/.claude/skills',
    jobs: {
      install: [['install', url, '--yes'], /Installed/],
      ...lists(/Available Skills/),
      ...(count <= MOST_FOR_OPENSKILLS_UPDATE && { 'no-op update': [['update'], /Updated/] }),
    },
  },
})

function installPeers() {
  const packages = Object.keys(tools('', 0)).filter((name) => name.includes('@'))
  if (packages.every((name) => existsSync(peer(name.split('@')[0])[1]))) return
  run('npm', ['install', '--prefix', PEERS, '--save-exact', '--ignore-scripts', '--no-audit', '--no-fund', '--silent', ...packages])
}

/** One run of each job, in ms. */
async function timeJobs({ command: [program, ...start], folder, jobs }, count) {
  const place = createHome()
  const PATH = dirname(host.node) + delimiter + place.env.PATH
  const env = { ...place.env, PATH, NO_COLOR: '1', DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1', GIT_ALLOW_PROTOCOL: 'file' }
  const times = {}
  try {
    for (const [job, [argv, success]] of Object.entries(jobs)) {
      times[job] = await timed(async () => {
        const { status, stdout, stderr } = await execute(program, [...start, ...argv], { cwd: place.workspace, env })
        if (status !== 0 || !success.test(stdout + stderr)) throw new Error(`${job} failed: ${program} ${start}\n${(stdout + stderr).slice(-500)}`)
      })
    }
    const installed = readdirSync(join(place.root, folder), { recursive: true }).filter((path) => path.endsWith('SKILL.md'))
    if (installed.length !== count) throw new Error(`${program} ${start} installed ${installed.length} of ${count} skills`)
    return times
  } finally {
    await place.remove()
  }
}

/** Rows of `{ job, ours_ms, peer, peer_ms, target }`: medians, the faster peer at each job, and the ratio to reach. */
export async function benchSources({ sizes = [40, 1000], runs = 5 } = {}) {
  installPeers()
  const rows = []
  for (const count of sizes) {
    const place = createHome()
    try {
      // openskills takes only a name that ends in .git for a repository.
      const source = join(place.root, 'source.git')
      cpSync(corpus(count), join(source, 'skills'), { recursive: true })
      const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid']
      for (const step of ['init -q -b main', 'add -Af', 'commit -qm skills', 'repack -adq']) {
        run('git', [...identity, ...step.split(' ')], { cwd: source, env: place.env })
      }
      const all = Object.entries(tools(pathToFileURL(source).href, count)).map(([name, tool]) => ({ name, tool, times: [] }))
      // In turns, so that a busy moment costs each tool alike.
      for (let turn = 0; turn < runs; turn++) for (const { tool, times } of all) times.push(await timeJobs(tool, count))
      for (const [job, target] of Object.entries(TARGETS)) {
        const [ours, ...peers] = all.filter(({ tool }) => job in tool.jobs).map(({ name, times }) => ({ name, ms: median(times.map((run) => run[job])) }))
        const [faster] = peers.toSorted((first, second) => first.ms - second.ms)
        rows.push({ job: `${job}, ${count.toLocaleString('en')} skills`, ours_ms: ours.ms, peer: faster.name, peer_ms: faster.ms, target })
      }
    } finally {
      await place.remove()
    }
  }
  return rows
}
