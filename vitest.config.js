import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    globalSetup: './__test__/helpers/setup.js',
    // Tests start real programs, which a busy machine slows many times over.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    maxWorkers: 2,
    projects: [
      { extends: true, test: { name: 'node', include: ['__test__/**/*.test.js'], exclude: ['__test__/web/**'] } },
      { extends: true, test: { name: 'web', include: ['__test__/web/*.test.js'] } },
    ],
  },
})
