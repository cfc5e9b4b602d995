// Git repositories for tests to install from and sync with.
import { execute } from './home.js'

/** Runs git in a folder below the home's root. */
export async function git(place, folder, ...argv) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid']
  const { status, stderr } = await execute('git', ['-C', folder, ...identity, ...argv], {
    cwd: place.root,
    env: place.env,
  })
  if (status !== 0) throw new Error(`git ${argv.join(' ')} failed: ${stderr}`)
}

/** Writes `files` into the repository at `folder`, which is made if need be, and commits them. */
export async function commit(place, folder, files) {
  place.write(Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content])))
  for (const line of ['init -b main', 'add .', 'commit -m change']) await git(place, folder, ...line.split(' '))
}
