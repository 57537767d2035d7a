name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            node: 20
            checks: .ci/run
          - os: macos-latest
            node: 22
            checks: npm test && npm run test:package
          # The end-to-end harness needs `ps` and POSIX signals. The packaged demo takes the whole path without it.
          - os: windows-latest
            node: 24
            checks: npm run test:package && npx vitest run --project unit
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: ${{ matrix.checks }}
        shell: bash
