name: Release

on:
  push:
    tags: ["v*"]
  # A trial builds and tests, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, flags: -C target-feature=+crt-static }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, flags: -C target-feature=+crt-static }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
          - { runner: macos-15, target: aarch64-apple-darwin, flags: "" }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          rustup default stable
      - name: Test
        run: cargo test --locked --profile quick --target "$TARGET"
      - name: Build
        run: cargo build --locked --release --target "$TARGET"
      - name: Pack
        run: |
          name=polyasm-$TARGET
          mkdir "$name" packed
          cp -R README.md CHANGELOG.md LICENSE docs examples "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/polyasm.exe" "$name"
            7z a "packed/$name.zip" "$name"
          else
            cp "target/$TARGET/release/polyasm" "$name"
            tar -czf "packed/$name.tar.gz" "$name"
          fi
      - name: Try the packed program
        run: |
          polyasm=$PWD/polyasm-$TARGET/polyasm
          for machine in uxn dcpu16 nova audr32 z80; do
            cd "$RUNNER_TEMP"
            "$polyasm" new --target "$machine" "$machine"
            cd "$machine"
            "$polyasm" build
            "$polyasm" run
            "$polyasm" test
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: packed/*

  extension:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Pack
        working-directory: editors/vscode
        run: |
          npm ci
          npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: extension
          path: editors/vscode/*.vsix

  publish:
    if: github.ref_type == 'tag'
    needs: [build, extension]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- polyasm* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." -- *
