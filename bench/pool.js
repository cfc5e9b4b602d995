// The evaluation sets, in the format that docs/search.md describes, as homes for the benchmarks.
import { existsSync, readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { createHome } from '../__test__/helpers/home.js'

const parseLines = (bytes) => String(bytes).split('\n').filter(Boolean).map((line) => JSON.parse(line))

export const median = (values) => values.toSorted((first, second) => first - second)[values.length >> 1]
export const setNames = (folder) => readdirSync(folder).filter((name) => existsSync(join(folder, name, 'queries.jsonl')))
export const readQueries = (folder, set) => parseLines(readFileSync(join(folder, set, 'queries.jsonl')))
export const readSkills = (folder, pool) => parseLines(gunzipSync(readFileSync(join(folder, pool, 'skills.jsonl.gz'))))

export async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** The median time of `work` on each item, one after another. */
export async function medianTime(items, work) {
  const times = []
  for (const item of items) times.push(await timed(() => work(item)))
  return median(times)
}

/** `count` skills: the given ones, over and over under new names. */
export const repeated = (skills, count) =>
  Array.from({ length: count }, (_, at) => ({ ...skills[at % skills.length], id: `${skills[at % skills.length].id}-${at}` }))

/** Runs `work` in a home whose only skills are these. */
export async function withSkills(skills, work) {
  // JSON leaves these characters as they are, and YAML wants them escaped.
  const quoted = (text) =>
    JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, '0')}`)
  const place = createHome({ 'home/.dsh/repertoire/config.json': '{"disabled_zones":["bundled"]}' })
  try {
    for (const { id, description, body } of skills) {
      place.write({ [`home/.dsh/skills/${id}/SKILL.md`]: `---\nname: ${id}\ndescription: ${quoted(description)}\n---\n\n${body}\n` })
    }
    return await work(place)
  } finally {
    await place.remove()
  }
}

/** Runs `work(place, sets)` for each pool of skills, with the sets that use it, and merges what it returns. */
export async function eachPool(folder, work) {
  const poolOf = (set) => (existsSync(join(folder, set, 'skills.jsonl.gz')) ? set : 'pool')
  const results = {}
  for (const pool of new Set(setNames(folder).map(poolOf))) {
    const sets = setNames(folder).filter((set) => poolOf(set) === pool)
    Object.assign(results, await withSkills(readSkills(folder, pool), (place) => work(place, sets)))
  }
  return results
}

export const percent = (share) => Math.round(share * 1000) / 10

/** Hit@1, 3 and 5 in percent, by set. */
export async function hitRates(plugin, folder, sets) {
  const rates = {}
  for (const set of sets) {
    const { top1, top3, top5 } = await plugin.call('catalog.eval', { file: join(folder, set, 'queries.jsonl') })
    rates[set] = { hit1: percent(top1), hit3: percent(top3), hit5: percent(top5) }
  }
  return rates
}

/** In percent: the ordinary messages that get no suggestion, and the queries that get an expected skill suggested. */
export async function suggestionRates(plugin, queries) {
  const suggestions = async (message) => {
    const { additions } = await plugin.call('session.step', { message })
    return additions.find(({ kind }) => kind === 'suggestions')?.text ?? ''
  }
  const lines = readFileSync(new URL('data/ordinary-messages.txt', import.meta.url), 'utf8').split('\n')
  const ordinary = lines.filter((line) => line && !line.startsWith('#'))
  let [silent, right] = [0, 0]
  await plugin.call('catalog.search', { query: 'wait for the index' })
  for (const message of ordinary) silent += (await suggestions(message)) === ''
  for (const { query, expected } of queries) {
    const text = await suggestions(query)
    right += expected.some((name) => text.includes(`\n- ${name}: `))
  }
  return { silent: percent(silent / ordinary.length), suggested: percent(right / queries.length) }
}
