// One side of the comparison with DSH's provider, in a process of its own. Prints one line of JSON.
//   node first-list.js repertoire|dsh|files FOLDER
import { appendFileSync, readFileSync, readdirSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const [side, folder] = process.argv.slice(2)
/** The catalog's debounce, which is left out as DSH's is. */
const QUIET_MS = 20

async function timed(work) {
  const start = performance.now()
  return { value: await work(), ms: performance.now() - start }
}

/** `list` gives the number of skills; `relist` edits, and gives how long it took to apply that. */
const SIDES = {
  async repertoire() {
    const { createPlugin } = await import('../index.js')
    let plugin
    return {
      list: async () => (await (plugin = createPlugin()).call('catalog.ls', { zone: 'personal' })).items.length,
      async relist(edit) {
        // Until every folder is watched and the cache is written.
        for (let busy = Infinity; busy > 3000; ) {
          const before = process.cpuUsage()
          await sleep(300)
          busy = Object.values(process.cpuUsage(before)).reduce((user, system) => user + system)
        }
        const alive = setTimeout(() => {}, 60_000)
        const { ms } = await timed(() => new Promise((done) => [plugin.on('catalog.changed', done), edit()]))
        clearTimeout(alive)
        return ms - QUIET_MS
      },
    }
  },
  async dsh() {
    const ctx = await (await import('../__test__/helpers/provider.js')).mountProvider(folder)
    const list = async () => (await ctx.get('skills').list()).length
    return { list, relist: (edit) => new Promise((done) => [ctx.on('skills/change', done), edit()]).then(async () => (await timed(list)).ms) }
  },
  files: () => ({ list: () => readdirSync(folder).filter((name) => readFileSync(join(folder, name, 'SKILL.md'))).length }),
}

const { list, relist } = await SIDES[side]()
const { value: skills, ms: first_list_ms } = await timed(list)
const rss_mb = process.memoryUsage.rss() / 2 ** 20
const file = join(folder, readdirSync(folder)[0], 'SKILL.md')
const { size } = statSync(file)
const after_edit_ms = await relist?.(() => appendFileSync(file, '\n'))
truncateSync(file, size)
process.stdout.write(JSON.stringify({ skills, first_list_ms, rss_mb, after_edit_ms }), () => process.exit(0))
