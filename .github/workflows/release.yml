name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - name: Build the binary, and run the demo
        run: |
          cargo install --locked --path crates/ieum --root dist --no-track --target-dir target
          dist/bin/ieum demo
      - name: Build the wheel
        run: |
          pip install maturin
          maturin build --locked --release --manifest-path crates/ieum-python/Cargo.toml --out dist
      - name: Install the wheel, and run a job
        run: |
          pip install dist/*.whl polars
          python -c "import ieum; assert len(ieum.dedupe('examples/tutorial/customers.csv')) == 5"
      - uses: actions/upload-artifact@v4
        with:
          name: ieum-${{ matrix.os }}
          path: dist
