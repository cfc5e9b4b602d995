// What the doctor says of DSH beside what DSH does, for the skills in a home's personal zone.
import { realpathSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { host } from '../../scripts/host.js'
import { execute } from './home.js'

/** Both as sorted lines of `VERDICT PATH`, for each skill that DSH has. */
export async function dshVerdicts(place) {
  const { skills } = JSON.parse((await place.cli(['doctor', '--json'])).stdout)
  const ours = skills.map(({ path, hosts }) => ({ path, ...hosts.find(({ host }) => host === 'dsh') })).filter(({ verdict }) => verdict !== 'no')
  const provider = await execute(host.node, [fileURLToPath(new URL('provider.js', import.meta.url)), place.personal], { env: place.env })
  const theirs = JSON.parse(provider.stdout).map(({ path, hidden }) => ({ path, verdict: hidden ? 'hidden' : 'loads' }))
  const lines = (verdicts) => verdicts.map(({ verdict, path }) => `${verdict} ${realpathSync(path)}`).sort()
  return { doctor: lines(ours), dsh: lines(theirs) }
}
