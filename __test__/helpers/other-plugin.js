// Another DSH plugin that offers skills, as a Cordis patch row.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

/** Writes a plugin whose `apply(ctx)` has the given body, and gives the patch that mounts it. */
export function otherPlugin(place, body, inject = ['skills']) {
  place.write({
    'other-plugin.mjs': `import fs from 'node:fs'\nexport const inject = ${JSON.stringify(inject)}\nexport function apply(ctx) {\n${body}\n}\n`,
  })
  return [{ insert: [{ id: 'other', name: pathToFileURL(join(place.root, 'other-plugin.mjs')).href }] }]
}

/** A provider of the skill `from-plugin`, whose list does not answer until the file `gate` exists. */
export const gatedProvider = (place, gate) =>
  otherPlugin(
    place,
    `const skill = { name: 'from-plugin', description: 'Offered by another plugin.', source: 'custom', provider: 'other', rank: 1, locator: 0,
       invocation: { modelInvocable: true, userInvocable: true } }
     ctx.skills.registerProvider(() => ({
       name: 'other',
       async list() {
         while (!fs.existsSync(${JSON.stringify(gate)})) await new Promise((done) => setTimeout(done, 10))
         return [skill]
       },
       get: async () => ({ ...skill, content: 'BODY FROM THE PLUGIN' }),
     }))`,
  )
