// Memory beside git itself, on one store. Each figure is a median, and the two sides take turns.
//   node bench/memory.js [RECORDS]
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { binary, createHome } from '../__test__/helpers/home.js'
import { median, timed } from './pool.js'

const STORE = 'home/.dsh/repertoire/memory'
const KINDS = ['session', 'skill', 'warning', 'persona', 'note']
const SYLLABLES = 'ba ce di fo gu ha ke li mo nu pa re si to vu'.split(' ')

/** Seeded words, a few common and most rare, as in prose. */
function wordSource() {
  let seed = 1
  return (count) =>
    Array.from({ length: count }, () => {
      seed = (seed * 48271) % 2147483647
      const rank = Math.floor(20_000 ** (seed / 2147483647)) + SYLLABLES.length
      return [...rank.toString(SYLLABLES.length)].map((digit) => SYLLABLES[parseInt(digit, SYLLABLES.length)]).join('')
    }).join(' ')
}

const pathOf = (at) => `.dsh-evolve/memory/${KINDS[at % KINDS.length]}/2026-01-01T00-00-00Z-record-${at}.md`
const recordText = (fields, content) =>
  `---\n${Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join('')}---\n\n${content}\n`

/** Commits `count` records to the home's memory. `write(at)` writes one more, or that one again. */
export function seedMemory(place, count) {
  const [words, store] = [wordSource(), join(place.root, STORE)]
  const git = (...argv) => execFileSync('git', argv, { cwd: store, env: place.env, maxBuffer: Infinity })
  function write(at) {
    const fields = { kind: KINDS[at % KINDS.length], title: words(6), tags: [words(1)], createdAt: new Date(1.7e12 + at * 6e4), id: `record-${at}` }
    place.write({ [`${STORE}/${pathOf(at)}`]: recordText(fields, words(80)) })
  }
  writeFileSync(join(place.home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nautoDetach = false\n')
  for (let at = 0; at < count; at++) write(at)
  for (const argv of [['init', '--quiet', '-b', 'main'], ['add', '.'], ['commit', '--quiet', '-m', 'Records']]) git(...argv)
  return { store, git, write, words }
}

/** Rows of `{ job, ours_ms, peer, peer_ms, target }`; `target` is the least `peer_ms / ours_ms` that is aimed at. */
export async function benchMemory({ count = 10_000, runs = count > 10_000 ? 5 : 21 } = {}) {
  const place = createHome()
  const { git, write, words } = seedMemory(place, count)
  async function row(job, ours, peer, theirs, target) {
    const times = [[], []]
    for (let turn = 0; turn <= runs; turn++) {
      const input = words(2)
      for (const [side, work] of [ours, theirs].entries()) times[side].push(await timed(() => work(input, turn)))
    }
    const [ours_ms, peer_ms] = times.map((side) => median(side.slice(1)))
    return { job: `${job}, ${count.toLocaleString('en')} records`, ours_ms, peer, peer_ms, target }
  }

  try {
    const plugin = place.plugin()
    const recall = (query) => plugin.call('memory.recall', { query })
    const grep = (query) => git('grep', '--ignore-case', '--files-with-matches', '--fixed-strings', ...query.split(' ').flatMap((word) => ['-e', word]), '-e', 'record-0')
    let added = count
    function commit() {
      write(added)
      git('add', pathOf(added++))
      git('commit', '--quiet', '-m', 'One more')
    }
    const evolve = (line) => execFileSync(binary, ['evolve', line], { cwd: place.workspace, env: place.env })
    return [
      await row('Warm recall', recall, 'git grep', grep, 10),
      await row('Recall after an edit by hand', (query, turn) => (write(turn + 1), recall(query)), 'git grep', grep),
      await row('One-shot `evolve search`', (query) => evolve(`search ${query}`), 'git grep', grep),
      await row('Save', (title) => plugin.call('memory.remember', { kind: 'note', title, content: words(80) }), 'git add, git commit', commit, 1 / 1.5),
      await row('One-shot `evolve remember`', (title) => evolve(`remember note ${title} :: ${words(80)}`), 'git add, git commit', commit, 1 / 1.5),
    ]
  } finally {
    await place.remove()
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(await benchMemory({ count: Number(process.argv[2] ?? 10_000) }))
