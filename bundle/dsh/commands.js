// `/repertoire` and `/evolve`: the command line inside DSH, where a profile's commands are not on PATH.
import { messageOf } from '../errors.js'

const COMMANDS = [
  {
    name: 'repertoire',
    prefix: '',
    description: 'List, search, check, install and update skills',
    hint: 'list | search <words> | doctor | help',
  },
  {
    name: 'evolve',
    prefix: 'evolve ',
    description: 'Remember lessons, and grow them into skills',
    hint: 'remember <kind> <title> :: <content> | search <words> | help',
  },
]

/** @param {import('./row.js').Bridge} bridge */
export function registerCommands({ ctx, plugin, report }) {
  /** @type {(line: string, cwd?: string, signal?: AbortSignal) => Promise<{ kind: string, text: string }>} */
  async function run(line, cwd, signal) {
    try {
      const { exit_code, stdout, stderr } = await plugin.cli(line, { cwd, signal })
      const text = [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join('\n')
      return exit_code === 0 ? { kind: 'success', text } : { kind: 'error', text: text || `exit code ${exit_code}` }
    } catch (error) {
      return { kind: 'error', text: messageOf(error) }
    }
  }

  ctx.inject(['commands'], ({ commands }) => {
    for (const { name, prefix, description, hint } of COMMANDS) {
      try {
        commands.register({
          name,
          description,
          input: { hint },
          // A line can hold a token, or a secret that the core redacts. DSH would keep it in the conversation's log.
          recordInput: false,
          /** @param {import('./host.js').Execution & { rawInput: string }} invocation */
          handler: ({ agent, rawInput, signal }) =>
            run(prefix + (rawInput.trim() || 'help'), agent?.session.header.cwd, signal),
        })
      } catch (error) {
        report(error, `/${name} is left to another plugin`)
      }
    }
  })
}
