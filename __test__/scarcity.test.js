// What happens when the system runs out. Each test lowers a limit in a Linux namespace of its own.
import { spawnSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { binary, execute, skillText, testHome } from './helpers/index.js'
import { connectLines } from './helpers/lines.js'

const hasNamespaces = spawnSync('unshare', ['-Urm', 'true']).status === 0
const skills = Object.fromEntries(Array.from({ length: 80 }, (_, index) => [`home/.dsh/skills/s${index}/SKILL.md`, skillText(`s${index}`, `Topic${index}.`)]))

test.runIf(hasNamespaces).each(['max_inotify_watches=20', 'max_inotify_instances=0'])('with %s the catalog still follows the disk', async (limit) => {
  const place = testHome(skills)
  const [name, value] = limit.split('=')
  const call = connectLines(place, ['unshare', '-Ur', 'sh', '-c', `echo ${value} > /proc/sys/user/${name} && exec "$0" --io`, binary])
  const found = async () => (await call('catalog.ls', { pattern: 'Edited' })).items.map((item) => item.name)
  const expected = []
  for (const path of ['.dsh/skills/s11', '.dsh/skills/s77', '.claude/skills/t']) {
    expect(await found()).toEqual(expected)
    expected.push(path.split('/').at(-1))
    place.write({ [`home/${path}/SKILL.md`]: skillText(expected.at(-1), 'Edited.') })
    await expect.poll(found, { timeout: 20_000 }).toEqual(expected)
  }
})

test.runIf(hasNamespaces)('on a full disk, reading works and a failed write names the cause and loses nothing', async () => {
  const place = testHome({ ...skills, 'disk/.keep': '' })
  const script = `
    mount -t tmpfs -o size=1m none "$DISK" && cd "$DISK" && "$0" hot add s1 >/dev/null && { cat /dev/zero > filler; } 2>/dev/null
    "$0" search topic7 | head -n 1 | cut -f 1
    "$0" open s2 | grep -c 'Instructions of s2'
    "$0" hot add s2; "$0" config set strict true; "$0" forge kit -d 'Has no room to be written.' -t standard
    find . -name kit
    "$0" hot list | cut -f 1`
  const env = { ...place.env, DISK: join(place.root, 'disk'), REPERTOIRE_HOME: join(place.root, 'disk', 'state') }
  const { stdout, stderr } = await execute('unshare', ['-Urm', 'sh', '-c', script, binary], { env })
  expect(stdout).toBe('s7\n1\ns1\n')
  expect(stderr.match(/^error: cannot write .*No space left on device/gm)).toHaveLength(3)
})

test.runIf(hasNamespaces)('a folder that could not be watched is followed once it may be read', async () => {
  const place = testHome(skills)
  chmodSync(join(place.personal, 's7'), 0)
  // In a namespace with no users, permissions stop root too.
  const call = connectLines(place, ['unshare', '-U', binary, '--io'])
  const described = async () => (await call('catalog.ls', { pattern: 's7*' })).items.find(({ name }) => name === 's7')?.description
  expect(await described()).toBeUndefined()
  await sleep(300)
  chmodSync(join(place.personal, 's7'), 0o755)
  await expect.poll(described, { timeout: 20_000 }).toBe('Topic7.')
  await sleep(300)
  place.write({ 'home/.dsh/skills/s7/SKILL.md': skillText('s7', 'Edited.') })
  await expect.poll(described, { timeout: 20_000 }).toBe('Edited.')
})
