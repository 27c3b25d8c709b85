name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install what the checkout and micromamba need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install Rust, since Debian's is too old for the crate
        run: |
          micromamba create -y -q -p /opt/rust --override-channels -c conda-forge rust
          for tool in /opt/rust/bin/{cargo,rust,clippy}*; do ln -s "$tool" /usr/local/bin; done
        shell: bash
      - name: Run CI
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run
