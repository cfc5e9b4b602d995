// Search with the default model, which the first run downloads: how well it ranks, and what it costs.
//   node bench/model.js EVAL_FOLDER
import { cpSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { modelFolder } from '../__test__/helpers/encoder.js'
import { eachPool, hitRates, medianTime, readQueries, readSkills, repeated, suggestionRates, withSkills } from './pool.js'

const ENGLISH = 'authors-en'
const MANY = 10_000

/**
 * Hit rates and suggestions as in `benchRanking`, and:
 *   skills_per_second  `model install` embedding the pool, on every core
 *   warm_query_ms      the median query of authors-en through the addon, at 10,000 skills
 *   one_shot_ms        `repertoire search` there, with a warm cache
 *   added_memory_mb    how much more a process that has searched holds there with the model than without
 */
export async function benchModel(folder) {
  const [model, queries] = [await modelFolder(), readQueries(folder, ENGLISH)]
  return eachPool(folder, async (place, sets) => {
    const plugin = place.plugin()
    let started
    plugin.on('progress', () => (started ??= performance.now()))
    const status = await plugin.call('model.install', { name: model })
    const skills_per_second = status.embedded / ((performance.now() - started) / 1000)
    const rates = await hitRates(plugin, folder, sets)
    if (!sets.includes(ENGLISH)) return rates
    const suggestions = await suggestionRates(plugin, queries)
    return { ...rates, suggestions, skills_per_second, ...(await costs(readSkills(folder, 'pool'), queries, place.state)) }
  })
}

function costs(pool, queries, embeddedHome) {
  // A short description is embedded ten times sooner, and its vector costs a query just as much.
  const copies = [...pool, ...repeated(pool, MANY - pool.length).map((skill) => ({ ...skill, description: 'A copy.' }))]
  return withSkills(copies, async (place) => {
    const plugin = place.plugin()
    const search = ({ query }) => plugin.call('catalog.search', { query })
    await search(queries[0])
    const before = process.memoryUsage.rss()
    for (const part of ['model', 'cache']) cpSync(join(embeddedHome, part), join(place.state, part), { recursive: true })
    await plugin.call('model.install', {})
    const warm_query_ms = await medianTime(queries, search)
    const added_memory_mb = (process.memoryUsage.rss() - before) / 1e6
    const one_shot_ms = await medianTime(queries.slice(0, 9), async ({ query }) => {
      const { status, stderr } = await place.cli(['search', '--', query])
      if (status !== 0 || stderr) throw new Error(stderr)
    })
    return { warm_query_ms, one_shot_ms, added_memory_mb }
  })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(await benchModel(resolve(process.argv[2])))
