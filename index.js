export { createPlugin } from './bundle/plugin.js'
