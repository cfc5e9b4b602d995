// The optional model that lets search go by meaning.
import { useAction, useCore, useQuery } from './core.js'
import { Action, Failure, Outcome } from './parts.jsx'

export function SearchModel() {
  const { t } = useCore()
  const action = useAction()
  const { data: model, error } = useQuery('model.status', {})
  const isWhole = model?.installed && !model.problem && model.embedded === model.skills
  return (
    <section className="rp-panel" aria-label={t('model')}>
      <div className="rp-row">
        <h3 className="rp-grow">{t('model')}</h3>
        {model?.installed && (
          <Action busy={action.busy} onClick={() => action.run('model.remove', {})}>
            {t('remove')}
          </Action>
        )}
        {model && !isWhole && (
          <Action variant="primary" busy={action.busy} onClick={() => action.run('model.install', {})}>
            {t(model.installed ? 'model.finish' : 'model.install')}
          </Action>
        )}
      </div>
      <p className="rp-muted">
        {model?.installed
          ? t('model.state', {
              name: model.name ?? '?',
              embedded: model.embedded.toLocaleString(),
              skills: model.skills.toLocaleString(),
            })
          : t('model.about')}
      </p>
      <Failure>{model?.problem ? { code: 'damaged', message: model.problem } : error}</Failure>
      <Outcome action={action} />
    </section>
  )
}
