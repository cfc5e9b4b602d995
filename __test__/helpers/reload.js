// Mounts and disposes the row on DSH's real registries, and prints what is left behind.
//   node --expose-gc reload.js TIMES
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import * as row from '../../index.js'
import { host } from '../../scripts/host.js'
import { resources } from './resources.js'

const require = createRequire(join(host.root, 'package.json'))
const load = (name) => import(pathToFileURL(require.resolve(`@deepseek-ai/${name}`)))
const ctx = new (await load('cordis')).Context()
for (const name of ['dsh-system-prompt', 'dsh-tools', 'dsh-skill', 'dsh-commands'])
  await ctx.plugin((await load(name)).default, {})
await ctx.plugin(await load('dsh-skill-filesystem'), { watch: false })

const observe = async () => ({
  hasTools: ctx.get('tools').get('catalog_ls') !== undefined,
  provider: (await ctx.get('skills').get('pdf', { cwd: process.cwd() })).provider,
})

async function reload(times) {
  let mounted
  for (let done = 0; done < times; done++) {
    const fiber = await ctx.plugin(row)
    mounted = await observe()
    await fiber.dispose()
  }
  return mounted
}

await reload(20)
const before = await resources()
const mounted = await reload(Number(process.argv[2]))
console.log(JSON.stringify({ mounted, disposed: await observe(), before, after: await resources() }))
