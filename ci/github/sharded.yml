# One long hunt and one long check, each split over several machines.
name: sharded

on:
  schedule:
    - cron: "23 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Shards may start on both sides of midnight, so the day is chosen once.
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      date: ${{ steps.today.outputs.date }}
    steps:
      - id: today
        run: echo "date=$(date -u +%F)" >> "$GITHUB_OUTPUT"

  hunt:
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install flakehunt
        env:
          GOTOOLCHAIN: auto # setup-go sets local, and the hunted module's Go may be older than Snag's
        run: go -C . install ./cmd/flakehunt # in another module, -C names a clone of Snag
      - name: Hunt
        env:
          DATE: ${{ needs.plan.outputs.date }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # Findings (status 1) and their annotations are for the merge to report.
        run: >-
          GITHUB_ACTIONS=false flakehunt -count=1000 -seed "$GITHUB_RUN_ID" -date "$DATE" -shard "$SHARD"
          -json "$RUNNER_TEMP/shard-${SHARD%/*}.json" ./... || [ $? = 1 ]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
          overwrite: true

  merge:
    needs: hunt
    if: ${{ !cancelled() }} # it names the shard that is missing
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install flakehunt
        env:
          GOTOOLCHAIN: auto # setup-go sets local, and the hunted module's Go may be older than Snag's
        run: go -C . install ./cmd/flakehunt # in another module, -C names a clone of Snag
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - run: flakehunt merge -json report.json -html report.html -junit report.xml shards/*.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: flakehunt-report
          path: report.*
          overwrite: true

  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Check
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: go run ./cmd/snag check -budget=30m -seed "$GITHUB_RUN_ID" -shard "$SHARD" -out findings
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: scenarios-${{ matrix.shard }}
          path: findings
          overwrite: true
