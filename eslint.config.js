import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['target', '.cache', 'bundle/client.js'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  {
    files: ['bundle/page/*.{js,jsx}', '__test__/web/*.js'],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
]
