export { createPlugin } from './bundle/plugin.js'
export { apply, inject, name } from './bundle/dsh/row.js'
