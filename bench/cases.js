// A file of reading cases: `[{ id, files: { path: text | { base64 } | { symlink } }, expect: { listed, broken } }]`.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { createHome } from '../__test__/helpers/home.js'
import { dshVerdicts } from '../__test__/helpers/verdicts.js'

/** The ids of the cases that the catalog reads wrongly, and of those on which the doctor and the real DSH disagree. */
export async function benchCases(file) {
  const cases = JSON.parse(readFileSync(file, 'utf8'))
  const outcome = { count: cases.length, misread: [], misjudged: [] }
  const sorted = (skills) => JSON.stringify(skills.map(({ name, description }) => [name, description]).sort())
  for (const { id, files, expect } of cases) {
    const place = createHome()
    mkdirSync(place.personal, { recursive: true })
    for (const [path, content] of Object.entries(files)) {
      if (content.symlink) symlinkSync(content.symlink, join(place.personal, path))
      else place.write({ [`home/.dsh/skills/${path}`]: content.base64 ? Buffer.from(content.base64, 'base64') : content })
    }
    const { items, broken } = await place.plugin().call('catalog.ls', { zone: 'personal' })
    if (sorted(items) !== sorted(expect.listed) || broken.length !== expect.broken) outcome.misread.push(id)
    const { doctor, dsh } = await dshVerdicts(place)
    if (String(doctor) !== String(dsh)) outcome.misjudged.push(id)
    await place.remove()
  }
  return outcome
}
