// DSH's own skill provider, mounted alone on one folder. It needs the host's Node.
//   node provider.js FOLDER   prints the skills that it accepts, as JSON
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { host } from '../../scripts/host.js'

export async function mountProvider(folder) {
  const require = createRequire(join(host.root, 'package.json'))
  const load = (name) => import(pathToFileURL(require.resolve(`@deepseek-ai/${name}`)))
  const ctx = new (await load('cordis')).Context()
  await ctx.plugin((await load('dsh-fs-local')).default, {})
  await ctx.plugin((await load('dsh-skill')).default, {})
  await ctx.plugin(await load('dsh-skill-filesystem'), { includeDefaultRoots: false, customSkillDirs: [folder] })
  return ctx
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const registry = (await mountProvider(process.argv[2])).get('skills')
  const skills = await Promise.all((await registry.list()).map(({ name }) => registry.get(name)))
  const accepted = skills.map(({ path, invocation }) => ({ path, hidden: !invocation.modelInvocable }))
  process.stdout.write(JSON.stringify(accepted), () => process.exit(0))
}
