// What tests import.
import { onTestFinished } from 'vitest'
import { createHome } from './home.js'

export { addBundle, runTurn, startWeb } from './dsh.js'
export { commit, git } from './git.js'
export { binary, createHome, execute, packageRoot, skillText } from './home.js'
export { calling, startModel } from './model.js'
export { gatedProvider, otherPlugin } from './other-plugin.js'

/** A home (see createHome) that is removed, with everything started in it, when the test ends. */
export function testHome(files, options) {
  const place = createHome(files, options)
  onTestFinished(() => place.remove())
  return place
}
