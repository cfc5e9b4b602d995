// Makes many calls on one plugin, then lets it idle, and prints what it holds and uses. The home needs a skill `pdf`.
//   node --expose-gc calls.js TIMES
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { createPlugin } from '../../index.js'
import { resources } from './resources.js'

const CALLS = [
  ['catalog.ls', { limit: 40 }],
  ['catalog.search', { query: 'fill in a form' }],
  ['skill.open', { name: 'pdf' }],
  ['skill.drop', { name: 'pdf' }],
  ['session.step', { message: 'fill in a form' }],
  ['memory.recall', { query: 'form' }],
  ['skill.peek', { name: 'pdf', path: '../outside' }],
]
const IDLE_MS = 2000
const plugin = createPlugin()

async function call(times) {
  for (let done = 0; done < times; done++) {
    await plugin.call(...CALLS[done % CALLS.length]).catch((error) => {
      if (error.code !== 'outside_skill') throw error
    })
  }
}

await plugin.ready()
const delays = monitorEventLoopDelay({ resolution: 1 })
delays.enable()
await call(2000)
delays.disable()
const before = await resources()
await call(Number(process.argv[2]))
const after = await resources()
await sleep(IDLE_MS)
const start = process.cpuUsage()
await sleep(IDLE_MS)
const { user, system } = process.cpuUsage(start)
console.log(JSON.stringify({ before, after, longest_stall_ms: delays.max / 1e6, idle_cpu_percent: (user + system) / 10 / IDLE_MS }))
