name: CI
on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        kubernetes: [1.29.4, 1.34.3]
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - name: Take external-dns out of its image
        run: |
          container=$(docker create registry.k8s.io/external-dns/external-dns:v0.22.0)
          sudo docker cp "$container:/ko-app/external-dns" /usr/local/bin/external-dns
      - name: Let BIND's AppArmor profile reach the tests' zones
        run: echo '/tmp/** rwk,' | sudo tee /etc/apparmor.d/local/usr.sbin.named
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" .ci/run
        env:
          K8S_VERSION: ${{ matrix.kubernetes }}
          RUSTUP_TOOLCHAIN: "1.95"

  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: docker://rhysd/actionlint:1.7.12
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          rust-version: "1.95"

  command:
    if: github.ref_type == 'tag'
    needs: [test, audit]
    strategy:
      matrix:
        include:
          - {os: linux, arch: amd64, runner: ubuntu-24.04}
          - {os: linux, arch: arm64, runner: ubuntu-24.04-arm}
          - {os: darwin, arch: amd64, runner: macos-15-intel}
          - {os: darwin, arch: arm64, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    env:
      OS: ${{ matrix.os }}
      ARCH: ${{ matrix.arch }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - name: Build, try and pack
        run: |
          target=$(rustc --print host-tuple)
          cargo build --release --locked --config packaging/static.toml --target "$target"
          "target/$target/release/external-dns-operator" check examples/providers
          scripts/release.sh archive dist "target/$target/release/external-dns-operator" "$OS" "$ARCH"
      - uses: actions/upload-artifact@v4
        with:
          name: command-${{ matrix.os }}-${{ matrix.arch }}
          path: dist/*

  image:
    if: github.ref_type == 'tag'
    needs: [test, audit]
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions: {contents: read, packages: write}
    env:
      ARCH: ${{ matrix.arch }}
      TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version of the crate and the chart
        run: |
          grep -x "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep -x "appVersion: ${GITHUB_REF_NAME#v}" charts/external-dns-operator/Chart.yaml
      - name: Build and push
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCH"
          docker build --tag "$image" .
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$image"

  publish:
    needs: [command, image]
    runs-on: ubuntu-24.04
    permissions: {contents: write, packages: write}
    env:
      TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {pattern: command-*, path: dist, merge-multiple: true}
      - uses: anchore/sbom-action/download-syft@v0
      - name: Join the images, and push a chart and a bundle that point at them
        run: |
          repository="ghcr.io/${GITHUB_REPOSITORY,,}" version="${GITHUB_REF_NAME#v}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx imagetools create --tag "$repository:$version" "$repository:$version"-{amd64,arm64}
          sed -i "s|^  repository: .*|  repository: $repository|" charts/external-dns-operator/values.yaml
          helm package charts/external-dns-operator --version "$version" --destination dist
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "dist/external-dns-operator-$version.tgz" "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          scripts/bundle.sh "$repository" bundle
          docker build --tag "$repository-bundle:$version" bundle
          docker push "$repository-bundle:$version"
          printf 'images: [{name: external-dns-operator, newName: %s}]\n' "$repository" >>deploy/kustomization.yaml
          kubectl kustomize deploy >dist/install.yaml
      - name: Publish the release
        run: |
          scripts/release.sh index dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          GH_TOKEN=$TOKEN gh release create "$GITHUB_REF_NAME" dist/* --verify-tag \
            --notes "See [the changelog]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md)."
