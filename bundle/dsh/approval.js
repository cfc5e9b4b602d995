// Puts the core's question about secrets to the person, through DSH's approval prompt.
import { asModel } from './sandbox.js'

const SAVING = ['memory.remember', 'memory.update', 'memory.skill_draft']

/**
 * True only if there was a question and a person said yes. Otherwise the core redacts.
 * @param {import('./row.js').Bridge} bridge
 * @param {{ name: string, operation: string }} tool
 * @param {unknown} args
 * @param {import('./host.js').Execution} execution
 */
export async function keepsSecrets({ ctx, plugin }, tool, args, execution) {
  if (!SAVING.includes(tool.operation)) return false
  const { cwd, readOnly, signal } = asModel(ctx, execution)
  if (readOnly) return false
  try {
    const { question } = await plugin.call(
      'memory.screen',
      { text: Object.values(Object(args)).flat().join('\n') },
      { cwd, signal },
    )
    const request = { agent: execution.agent, toolName: tool.name, callId: execution.callId, reason: question, signal }
    return Boolean(question) && (await ctx.get('approval')?.request(request)) === 'allowed-once'
  } catch {
    // DSH cannot ask outside a turn. Any other failure comes up again in the call itself.
    return false
  }
}
