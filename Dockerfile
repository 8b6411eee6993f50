# Builds natively for the platform that it runs on: amd64 or arm64.
ARG BUILDER_IMAGE=docker.io/library/rust:1.95-bookworm
ARG RUNTIME_IMAGE=scratch

FROM ${BUILDER_IMAGE} AS build
WORKDIR /src
COPY . .
RUN target="$(rustc --print host-tuple)" \
    && cargo build --release --locked --config packaging/static.toml --target "$target" \
    && cp "target/$target/release/external-dns-operator" /external-dns-operator

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="external-dns-operator" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /external-dns-operator /external-dns-operator
USER 65532:65532
ENTRYPOINT ["/external-dns-operator"]
