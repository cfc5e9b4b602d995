// What this process holds. It needs `node --expose-gc`.
import { existsSync, readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

export async function resources() {
  // A thread of the pool stays for two seconds after its last call.
  await sleep(2500)
  globalThis.gc()
  const entries = (folder) => (existsSync(folder) ? readdirSync(folder).length : 0)
  const { heapUsed, rss } = process.memoryUsage()
  return { threads: entries('/proc/self/task'), descriptors: entries('/proc/self/fd'), heap_bytes: heapUsed, resident_bytes: rss }
}
