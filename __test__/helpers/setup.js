export { installHost as setup } from '../../scripts/host.js'
