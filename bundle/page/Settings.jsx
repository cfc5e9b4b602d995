// Every setting, with its value in force and where that comes from.
import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useId, useState } from 'react'
import { useAction, useCore, useQuery } from './core.js'
import { Action, Badge, Failure, Group, said, Switch, translation } from './parts.jsx'
import { SearchModel } from './SearchModel.jsx'

/** @typedef {import('../../index.js').Result<'config.show'>['settings'][number]} Setting */

export function Settings() {
  const { t } = useCore()
  const { data, error } = useQuery('config.show', {})
  return (
    <>
      <SearchModel />
      <Failure>{error}</Failure>
      {data && (
        <Group title={t('settings.keys')}>
          <p className="rp-muted">{t('settings.file', { file: data.file })}</p>
          {data.settings.map((setting) => (
            <Field key={setting.key} setting={setting} />
          ))}
        </Group>
      )}
    </>
  )
}

/**
 * The core reads text as the setting's type.
 * @param {unknown} value
 */
const asText = (value) => (typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value))

/** @param {{ setting: Setting }} props */
function Field({ setting: { key, value, origin, description, schema, secret } }) {
  const { t } = useCore()
  const action = useAction()
  const [draft, setDraft] = useState(/** @type {string | undefined} */ (undefined))
  const id = useId()
  const choices = /** @type {{ enum?: string[] }} */ (schema).enum

  /** @param {unknown} next undefined takes the key out of the file */
  async function save(next) {
    if (await action.run('config.set', { key, value: next })) setDraft(undefined)
  }

  return (
    <form
      className="rp-field"
      aria-label={key}
      onSubmit={(event) => (event.preventDefault(), draft === undefined || save(draft || undefined))}
    >
      <div className="rp-row">
        <label htmlFor={id}>{key}</label>
        <Badge tone={origin === 'default' ? undefined : 'info'}>{t(`origin.${origin}`)}</Badge>
        <span className="rp-grow" />
        {origin === 'file' && (
          <Action variant="ghost" onClick={() => save(undefined)}>
            {t(secret ? 'remove' : 'reset')}
          </Action>
        )}
        {typeof value === 'boolean' && (
          <Switch id={id} label={key} checked={value} busy={action.busy} onChange={save} />
        )}
        {choices && (
          <select id={id} value={asText(value)} onChange={(event) => save(event.target.value)}>
            {choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        )}
      </div>
      <p className="rp-muted">{said(translation(t, `key.${key}`) ?? description)}</p>
      {typeof value !== 'boolean' && !choices && (
        <div className="rp-row">
          <Input
            id={id}
            className="rp-grow"
            type={secret ? 'password' : 'text'}
            autoComplete={secret ? 'new-password' : 'off'}
            spellCheck={false}
            placeholder={t(secret && origin !== 'default' ? 'secret.set' : 'unset')}
            value={draft ?? asText(value)}
            aria-invalid={action.error !== undefined}
            aria-describedby={`${id}-failure`}
            onChange={(event) => (setDraft(event.target.value), action.clear())}
          />
          {draft !== undefined && (
            <Action type="submit" variant="primary">
              {t('save')}
            </Action>
          )}
        </div>
      )}
      {(origin === 'option' || origin === 'environment') && <p className="rp-muted">{t('settings.overridden')}</p>}
      <div id={`${id}-failure`}>
        <Failure>{action.error}</Failure>
      </div>
    </form>
  )
}
