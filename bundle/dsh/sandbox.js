// Carries out the core's plans to run and to forge through DSH's own shell and files.
// Plugin code is outside the sandbox, so the core must not do either for a model itself.
import { messageOf } from '../errors.js'

/**
 * @typedef {import('./row.js').Bridge} Bridge
 * @typedef {import('./host.js').Execution} Execution
 */

/** @type {(ctx: Bridge['ctx'], execution: Execution) => { mode: string } | undefined} */
const policyOf = (ctx, { agent }) => ctx.get('sandboxPolicy')?.resolve({ session: agent?.session })

/** @type {(ctx: Bridge['ctx'], execution: Execution) => import('../../index.js').CallOptions} */
export const asModel = (ctx, execution) => ({
  caller: 'model',
  cwd: execution.agent?.session.header.cwd,
  readOnly: policyOf(ctx, execution)?.mode === 'read-only',
  signal: execution.signal,
})

/** @type {(ctx: Bridge['ctx'], name: string) => any} */
function service(ctx, name) {
  const found = ctx.get(name)
  if (!found) throw new Error(`this DSH profile has no \`${name}\` service`)
  return found
}

/** @type {(bridge: Bridge, args: any, execution: Execution) => Promise<string>} */
export async function runScript({ ctx, plugin }, args, execution) {
  const shell = service(ctx, 'shell')
  const options = asModel(ctx, execution)
  const plan = await plugin.call('skill.plan_run', args, options)
  const outcome = await shell.run(
    shell.resolve({
      command: process.platform === 'win32' ? plan.powershell : plan.sh,
      workdir: plan.workdir,
      env: plan.env,
      // DSH strips the ambient `DSH_*` variables from a child, and takes the ones that it should see here.
      dshEnv: ctx.get('shellEnv')?.collect(execution),
      timeoutMs: plan.timeout_ms,
      stdoutMaxBytes: plan.max_output_bytes,
      sandboxPolicy: policyOf(ctx, execution),
      signal: execution.signal,
    }),
  )
  const result = {
    id: plan.id,
    exit_code: outcome.exitCode,
    stdout: outcome.stdout.text,
    stderr: outcome.stderr.text,
    timed_out: outcome.timedOut,
    truncated: outcome.stdout.truncated || outcome.stderr.truncated,
    denied: outcome.sandbox?.denied ?? false,
  }
  return (await plugin.call('skill.finish_run', result, options)).text
}

/** @type {(bridge: Bridge, args: any, execution: Execution) => Promise<string>} */
export async function forgeSkill({ ctx, plugin }, args, execution) {
  const files = service(ctx, 'fs')
  const options = asModel(ctx, execution)
  const plan = await plugin.call('skill.plan_forge', args, options)
  let failure
  try {
    for (const { path, content } of plan.files) {
      await files.writeText(
        await files.resolve(path),
        content,
        { kind: 'createIfAbsent' },
        execution.signal,
        policyOf(ctx, execution),
      )
    }
  } catch (error) {
    failure = messageOf(error)
  }
  // Without the signal: a cancelled forge must still be rolled back.
  return (await plugin.call('skill.finish_forge', { name: plan.name, failure }, { ...options, signal: undefined })).text
}
