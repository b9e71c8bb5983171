# Tests, a short fuzz, and a hunt in the packages that the pull request affects.
name: pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make test

  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make fuzz
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: crashers
          path: fuzz/testdata/fuzz

  hunt:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # -changed needs the fork point
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install flakehunt
        env:
          GOTOOLCHAIN: auto # setup-go sets local, and the hunted module's Go may be older than Snag's
        run: go -C . install ./cmd/flakehunt # in another module, -C names a clone of Snag
      - name: Hunt
        env:
          BASE: origin/${{ github.base_ref }}
        run: flakehunt -count=100 -budget=5m -changed "$BASE" -html "$RUNNER_TEMP/report.html" ./...
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: flakehunt-report
          path: ${{ runner.temp }}/report.html
