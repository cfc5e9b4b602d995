// Search by keywords: how well it ranks, when it stays silent, and how fast it is beside MiniSearch.
//   node bench/search.js EVAL_FOLDER [RUNS]
import { readFileSync, readdirSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import MiniSearch from 'minisearch'
import { eachPool, hitRates, median, medianTime, readQueries, readSkills, repeated, suggestionRates, timed, withSkills } from './pool.js'

const ENGLISH = 'authors-en'
const times = (count) => Array.from({ length: count })

/** `{ [set]: { hit1, hit3, hit5 }, suggestions: { silent, suggested } }`, in percent. */
export const benchRanking = (folder) =>
  eachPool(folder, async (place, sets) => {
    const plugin = place.plugin()
    const suggestions = sets.includes(ENGLISH) && { suggestions: await suggestionRates(plugin, readQueries(folder, ENGLISH)) }
    return { ...(await hitRates(plugin, folder, sets)), ...suggestions }
  })

/**
 * Medians. Both sides start from the files and index the same three fields.
 *   first_answer_ms  from nothing, with an empty cache, to the first result
 *   warm_query_ms    one query of authors-en
 */
export const benchBesideMiniSearch = (folder, { runs = 3 } = {}) =>
  withSkills(readSkills(folder, 'pool'), async (place) => {
    const queries = readQueries(folder, ENGLISH).map(({ query }) => query)
    let [plugin, peer] = []
    const [ours, theirs] = [[], []]
    for (let run = 0; run < runs; run++) {
      await plugin?.dispose()
      rmSync(join(place.state, 'cache'), { recursive: true, force: true })
      ours.push(await timed(() => (plugin = place.plugin()).call('catalog.search', { query: queries[0] })))
      theirs.push(await timed(() => (peer = indexWithMiniSearch(place.personal)).search(queries[0])))
    }
    return {
      repertoire: { first_answer_ms: median(ours), warm_query_ms: await medianTime(queries, (query) => plugin.call('catalog.search', { query })) },
      minisearch: { first_answer_ms: median(theirs), warm_query_ms: await medianTime(queries, (query) => peer.search(query).slice(0, 5)) },
    }
  })

export function indexWithMiniSearch(zone) {
  const index = new MiniSearch({ fields: ['id', 'description', 'body'], searchOptions: { boost: { id: 3, description: 2, body: 0.3 } } })
  for (const id of readdirSync(zone)) {
    const [, description, body] = /description: (.*?)\n---(.*)/s.exec(readFileSync(join(zone, id, 'SKILL.md'), 'utf8'))
    index.add({ id, description, body })
  }
  return index
}

/**
 * With `count` skills of the pool's real size.
 *   first_step_ms    what a message adds to `session.step` while nothing is indexed
 *   index_ms         from that message to the first search's result
 *   warm_query_ms    one query of authors-en through the addon
 *   after_edit_ms    the first search once an edit has been scanned
 *   one_shot_ms      `repertoire search` with a warm cache
 */
export const benchAtScale = (folder, count, { runs = 9 } = {}) =>
  withSkills(repeated(readSkills(folder, 'pool'), count), async (place) => {
    const queries = readQueries(folder, ENGLISH).map(({ query }) => query)
    const plugin = place.plugin()
    const search = (query) => plugin.call('catalog.search', { query })
    await plugin.start()
    const plain = await timed(() => plugin.call('session.step', {}))
    const step = await timed(() => plugin.call('session.step', { message: queries[0] }))
    const index_ms = step + (await timed(() => search(queries[0])))
    const warm_query_ms = await medianTime(queries, search)
    const edits = []
    for (let edit = 0; edit < runs; edit++) {
      place.write({ 'home/.dsh/skills/edited/SKILL.md': `---\ndescription: Edit ${edit}.\n---\n` })
      await plugin.handle('catalog.rescan', {})
      edits.push(await timed(() => search('edit')))
    }
    await plugin.dispose()
    const one_shot_ms = await medianTime(times(runs), async () => {
      const { status, stderr } = await place.cli(['search', queries[0]])
      if (status !== 0) throw new Error(stderr)
    })
    return { first_step_ms: step - plain, index_ms, warm_query_ms, after_edit_ms: median(edits), one_shot_ms }
  })

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, runs] = [resolve(process.argv[2]), Number(process.argv[3] ?? 3)]
  console.log(await benchRanking(folder))
  console.log(await benchBesideMiniSearch(folder, { runs }))
  console.log(await benchAtScale(folder, 10_000))
}
