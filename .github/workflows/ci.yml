name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      # The runner has Docker, but the embedded build is the one whose checksum is pinned.
      CLICKHOUSE_BACKEND: embedded
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: actions/cache@v4
        with:
          path: ~/.cache/flink-clickhouse
          key: clickhouse-${{ runner.os }}-${{ hashFiles('testkit/**/EmbeddedLibrary.java') }}
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-logs
          path: |
            **/target/*.log
            **/target/*-reports/
