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

  image:
    if: github.ref_type == 'tag'
    needs: test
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
    needs: image
    runs-on: ubuntu-24.04
    permissions: {contents: read, packages: write}
    env:
      TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - name: Join the images, and push a chart that points at them
        run: |
          repository="ghcr.io/${GITHUB_REPOSITORY,,}" version="${GITHUB_REF_NAME#v}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx imagetools create --tag "$repository:$version" "$repository:$version"-{amd64,arm64}
          sed -i "s|^  repository: .*|  repository: $repository|" charts/external-dns-operator/values.yaml
          helm package charts/external-dns-operator --version "$version"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "external-dns-operator-$version.tgz" "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
