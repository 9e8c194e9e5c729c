# A GitHub Actions workflow for a repository that holds world/scenery.toml and this project's checkout.
# It needs runners of your own that keep /srv/scenery between nights and reach one PostGIS. See docs/nightly.md.
name: nightly world

on:
  schedule:
    - cron: "0 1 * * *"
  workflow_dispatch:

concurrency: nightly-world

env:
  SCENERY_DB: ${{ secrets.SCENERY_DB }}
  SCENERY_CACHE: /srv/scenery/downloads
  # Compiled kernels are kept under this, which saves each night about a minute.
  XDG_CACHE_HOME: /srv/scenery/cache

jobs:
  fetch:
    runs-on: self-hosted
    timeout-minutes: 1440
    steps:
      - uses: actions/checkout@v4
      - run: make .venv/ready
      # Name the extracts that world/scenery.toml was fetched with.
      - run: .venv/bin/scenery-build --config world/scenery.toml fetch --refresh --extract europe

  build:
    needs: fetch
    runs-on: self-hosted
    timeout-minutes: 1440
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      OUT: /srv/scenery/shard-${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - run: make .venv/ready
      - name: Ingest, tile and verify
        run: >-
          .venv/bin/scenery-build --config world/scenery.toml build
          --shard ${{ matrix.shard }}/4 --out "$OUT" --report report.json
      - name: Compare with the last good night, and package this shard's own quads
        run: |
          mapfile -t quads < <(jq -r '.quads[] | "--quad", .' report.json)
          [ ! -d "$OUT.good" ] || .venv/bin/scenery-build diff "$OUT.good" "$OUT" "${quads[@]}" --max-land 100
          .venv/bin/scenery-build package "$OUT" "${quads[@]}" --out /srv/scenery/archives
          rm -rf "$OUT.good" && cp -al "$OUT" "$OUT.good"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-${{ matrix.shard }}
          path: report.json
