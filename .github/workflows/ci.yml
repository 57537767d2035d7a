name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The end-to-end harness needs `ps` and POSIX signals. The demo takes a call's whole path without it.
  unit-and-demo:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, node: 24 }
          - { os: macos-latest, node: 22 }
          - { os: windows-latest, node: 24 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm start
      - run: npx vitest run --project unit

  further:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, node: 20, checks: .ci/run }
          - { os: macos-latest, node: 22, checks: npm test && npm run test:package }
          - { os: windows-latest, node: 24, checks: npm run test:package }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # For Gitea.
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - run: ${{ matrix.checks }}
        shell: bash
