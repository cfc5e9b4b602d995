// What this process holds. It needs `node --expose-gc`.
import { existsSync, readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

export async function resources() {
  await sleep(500)
  globalThis.gc()
  const entries = (folder) => (existsSync(folder) ? readdirSync(folder).length : 0)
  const { heapUsed, rss } = process.memoryUsage()
  return { threads: entries('/proc/self/task'), descriptors: entries('/proc/self/fd'), heap_bytes: heapUsed, resident_bytes: rss }
}
