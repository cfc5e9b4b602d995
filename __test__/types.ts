// Checked by `tsc`, never run: the types accept right calls and refuse wrong ones.
import { createPlugin } from 'dsh-repertoire'

const plugin = createPlugin({ config: { strict: true } })
const opened = await plugin.call('skill.open', { name: 'pdf' }, { caller: 'model' })
opened.body satisfies string
plugin.callSync('catalog.ls').items[0].zone satisfies string
plugin.on('catalog.menu', ({ menu }) => menu satisfies string)

// @ts-expect-error no such operation
await plugin.call('no.such')
// @ts-expect-error the name is required
await plugin.call('skill.open')
// @ts-expect-error no such event
plugin.on('no.such', () => {})
