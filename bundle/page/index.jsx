// The page's Cordis plugin: adds the section to DSH's settings.
import { Section } from './Section.jsx'
import styles from './styles.css'
import { dictionaries } from './words.js'

const NAMESPACE = 'repertoire'

export const inject = ['slots', 'locale', 'connection']

/** @param {any} ctx */
export function apply(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, dictionaries))
  ctx.effect(() => {
    const element = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: styles }))
    return () => element.remove()
  })
  const { rpc } = ctx.get('connection')
  const t = ctx.locale.bind(NAMESPACE)
  const entry = {
    name: 'settings.section',
    id: 'repertoire',
    order: 50,
    locale: NAMESPACE,
    label: () => t('section'),
    inject: () => ({ rpc }),
  }
  ctx.slots.inject('settings.section', () => ctx.slots.register(entry, Section))
}
