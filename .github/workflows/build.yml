name: Build and test

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64, program: holmberg }
          - { os: windows-latest, name: windows-x86_64, program: holmberg.exe }
          - { os: macos-latest, name: macos-arm64, program: holmberg }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup default stable
      - uses: Swatinem/rust-cache@v2
      # The runners' adapters are lavapipe, WARP and Apple's virtual GPU.
      - if: runner.os == 'Linux'
        run: tests/packages
      - if: runner.os == 'Windows'
        run: choco install ffmpeg --no-progress
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      - run: cargo test --release --locked
      - name: Pack the program
        run: |
          cargo build --release --locked
          mkdir packed
          tar -czf "packed/holmberg-${{ matrix.name }}.tar.gz" README.md -C target/release "${{ matrix.program }}"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build the wheel, and try it outside the checkout
        run: |
          pip install maturin
          maturin build --release --out packed
          pip install packed/*.whl
          cd "$RUNNER_TEMP"
          python -c "import holmberg; holmberg.Simulation('figure-eight').run(until=1)"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: packed

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packed
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes packed/*
        env:
          GH_TOKEN: ${{ github.token }}
