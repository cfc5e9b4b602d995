# A tag vX.Y.Z builds and tests every platform, then publishes the npm package, the `release` tag and the binaries.
name: Release

on:
  push:
    tags: ['v[0-9]*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux image, since an addon needs the glibc that it was built with, or a later one.
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2022 }
          - { platform: win32-arm64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - uses: dtolnay/rust-toolchain@stable
      - run: npm test
      - name: Collect the addon and the binary
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          mkdir -p built/native built/binaries
          cp "native/repertoire.$PLATFORM.node" built/native/
          binary=repertoire
          if [ "$RUNNER_OS" = Windows ]; then binary=repertoire.exe; fi
          tar -czf "built/binaries/repertoire-$PLATFORM.tar.gz" -C target/release "$binary"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: built

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - name: Publish to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish --access public
      - name: Put the addons on the release tag
        env:
          GIT_AUTHOR_NAME: github-actions
          GIT_AUTHOR_EMAIL: github-actions@users.noreply.github.com
          GIT_COMMITTER_NAME: github-actions
          GIT_COMMITTER_EMAIL: github-actions@users.noreply.github.com
        run: |
          git checkout --detach
          git add --force native
          git commit --message "Add the prebuilt addons of $GITHUB_REF_NAME"
          git tag --force release
          git push --force origin refs/tags/release
      - name: Attach the binaries
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes binaries/*
