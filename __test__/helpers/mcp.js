// The official MCP client, connected to the native binary in a throw-away home.
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { binary } from './home.js'

/** `prepare` sets the client's handlers before it connects. `text` calls a tool that must succeed. */
export async function connect(place, { tools, capabilities = {}, prepare } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities })
  prepare?.(client)
  place.defer(() => client.close())
  await client.connect(new StdioClientTransport({ command: binary, args: ['serve', ...(tools ? ['--tools', tools] : [])], cwd: place.workspace, env: place.env }))
  async function text(name, args) {
    const { isError, content } = await client.callTool({ name, arguments: args })
    if (isError) throw new Error(content[0].text)
    return content[0].text
  }
  return { client, text }
}
