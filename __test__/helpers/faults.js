// Seeded fault runs. The tests run each briefly, and the benchmark at length.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { commit, git } from './git.js'
import { binary, execute, skillText } from './home.js'

const WORKERS = 8

/**
 * Eight processes at a time mix search, install, HOT changes and memory writes on one home, and `killShare` of them get
 * `kill -9`, with their git, at a random point. Gives the counts, and lists whatever failed unkilled or was lost.
 */
export async function storm(place, { rounds, killShare }) {
  let seed = 1
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647
  const numbers = Array.from({ length: WORKERS * rounds }, (_, number) => number)
  const filesOf = (number) => [
    [`kit-${number}/SKILL.md`, skillText(`kit-${number}`, `Comes from a source, ${number}.`)],
    [`kit-${number}/scripts/go.sh`, `echo ${number}\n`],
  ]
  await commit(place, 'source', Object.fromEntries(numbers.flatMap(filesOf)))
  for (const number of numbers) place.write({ [`home/.dsh/skills/own-${number}/SKILL.md`]: skillText(`own-${number}`, `Handles topic${number}.`) })
  const source = pathToFileURL(join(place.root, 'source')).href
  const actions = {
    search: (number) => ['search', `topic${number}`],
    install: (number) => ['install', source, '--skill', `kit-${number}`],
    hot: (number) => ['hot', 'add', `own-${number}`],
    memory: (number) => ['evolve', 'remember', 'note', `lesson-${number}`, '::', `Learnt ${number}.`],
  }
  const plan = numbers.map((number) => ({ number, kind: Object.keys(actions)[Math.floor(random() * 4)], dies: random() < killShare, at: random() }))
  const [outcome, done, lasted] = [{ commands: plan.length, killed: 0, failed: [], lost: [] }, [], {}]

  async function run({ number, kind, dies, at }) {
    const start = performance.now()
    const child = spawn(binary, ['--json', ...actions[kind](number)], { cwd: place.workspace, env: place.env, detached: true, timeout: 100_000 })
    const kill = () => {
      try {
        process.kill(-child.pid, 'SIGKILL')
      } catch {
        // It had just finished.
      }
    }
    const timer = dies && setTimeout(kill, at * (lasted[kind] ?? 50))
    const [stdout, stderr, [status, signal]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
    clearTimeout(timer)
    if (signal === 'SIGKILL') return outcome.killed++
    lasted[kind] = performance.now() - start
    const isRight = status === 0 && (kind !== 'search' || JSON.parse(stdout).items[0].name === `own-${number}`)
    if (isRight) done.push({ number, kind })
    else outcome.failed.push(`${kind} ${number}: ${stderr || stdout}`)
  }
  await Promise.all(Array.from({ length: WORKERS }, async () => {
    while (plan.length > 0) await run(plan.pop())
  }))
  for (const kind of ['install', 'memory']) await run({ number: 0, kind })

  const plugin = place.plugin()
  const [skills, memory] = [await plugin.call('catalog.ls'), await plugin.call('memory.timeline', { limit: numbers.length })]
  const has = {
    search: () => true,
    install: (number) => skills.items.some(({ name }) => name === `kit-${number}`),
    hot: (number) => skills.items.some(({ name, hot }) => hot && name === `own-${number}`),
    memory: (number) => memory.items.some(({ title }) => title === `lesson-${number}`),
  }
  outcome.lost = done.filter(({ kind, number }) => !has[kind](number)).map(({ kind, number }) => `${kind} ${number}`)
  outcome.lost.push(...[...skills.broken, ...memory.broken].map(({ path }) => `broken ${path}`))
  const isWhole = ({ name, path }) => readFileSync(join(path, 'scripts', 'go.sh'), 'utf8') === `echo ${name.slice('kit-'.length)}\n`
  outcome.lost.push(...skills.items.filter((skill) => skill.zone === 'installed' && !isWhole(skill)).map(({ name }) => `torn ${name}`))
  await git(place, (await plugin.call('memory.status')).path, 'fsck')
  return outcome
}

/** Runs input past each limit with 512 MB of address space. Gives `{ limit, refused, ms }` for each. */
export async function pastLimits(place, { zone = false } = {}) {
  const header = skillText('kit', 'Too much.')
  place.write({
    'file/kit/SKILL.md': header,
    'head/kit/SKILL.md': skillText('kit', 'x'.repeat(7 << 20)),
    'deep/kit/SKILL.md': skillText('kit', 'Deep.', '', `a: ${'['.repeat(30_000)}`),
    'heavy/kit/SKILL.md': header,
    'heavy/kit/data.bin': '',
    'wide/.keep': '',
  })
  truncateSync(join(place.root, 'file/kit/SKILL.md'), 2 ** 32)
  truncateSync(join(place.root, 'heavy/kit/data.bin'), 2 ** 32)
  for (let number = 0; zone && number <= 250_000; number++) mkdirSync(join(place.root, 'wide', `s${number}`))
  const cases = [
    ['SKILL.md, 8 MiB', '"$0" check ./file', 'limit of 8 MiB'],
    ['frontmatter, 64 KiB', '"$0" check ./head', 'limit of 64 KiB'],
    ['frontmatter, 32 levels', '"$0" check ./deep', 'limit of 32 levels'],
    ['a request, 16 MiB', 'head -c 600000000 /dev/zero | "$0" --io', 'limit of 16 MiB'],
    ['an installed skill, 256 MiB', '"$0" install ./heavy', 'limit of 256 MiB'],
    ...(zone ? [['a zone, 250,000 skills', `echo '{"extra_zone_paths": ["wide"]}' > c.json; "$0" --config c.json audit`, 'limit of 250,000']] : []),
  ]
  const results = []
  for (const [limit, command, said] of cases) {
    const start = performance.now()
    const { stdout, stderr } = await execute('sh', ['-c', `ulimit -v 524288; ${command}`, binary], { cwd: place.root, env: place.env })
    results.push({ limit, refused: `${stdout}${stderr}`.includes(said), ms: performance.now() - start })
  }
  return results
}
