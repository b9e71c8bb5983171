# A long fuzz that goes on from last night's corpus. Crashers are uploaded as minimized scenarios.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # its copy of the build cache would hold a stale corpus
      # A cache is never overwritten, so each night saves a new one and restores the latest.
      - uses: actions/cache/restore@v4
        with:
          path: ~/.cache/go-build/fuzz
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      - name: Fuzz
        run: ci/fuzz
        env:
          FUZZTIME: 5000000x
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/go-build/fuzz
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Turn crashers into scenarios
        if: failure()
        run: |
          go install ./cmd/snag
          mkdir crashers
          git ls-files --others fuzz/testdata/fuzz | while read -r crasher; do
            cp "$crasher" crashers/
            snag pin -out crashers "$crasher" || true
          done
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: crashers
          path: crashers
