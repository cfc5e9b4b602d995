// The smallest harness: show the model the menu, serve its tool calls, and show the menu again after compaction.
//   node examples/harness.js
import { createPlugin } from 'dsh-repertoire'

const plugin = createPlugin()
plugin.on('catalog.menu', ({ menu }) => console.log(`--- add to the model's context ---\n${menu}\n`))
await plugin.start()

console.log(
  `--- offer these tools ---\n${plugin
    .tools()
    .map(({ name }) => name)
    .join(', ')}\n`,
)

// What a model might ask for. The last call fails, and its error is written for the model to read.
const toolCalls = [
  { tool: 'skill', arguments: { name: 'change-log-scribe' } },
  { tool: 'skill_run', arguments: { name: 'change-log-scribe', script: 'scripts/template.py', args: ['fix'] } },
  { tool: 'skill', arguments: { name: 'skill-smit' } },
]
for (const call of toolCalls) {
  const text = await plugin.call('tool.call', call, { caller: 'model' }).then(
    (result) => result.text,
    (error) => `${error.code}: ${error.message}`,
  )
  console.log(`--- result of ${call.tool} ---\n${text}\n`)
}

await plugin.handle('session.compact')
await plugin.dispose()
