.PHONY: demo test lint generate bench soak

TARGET = $(or $(CARGO_TARGET_DIR),target)
HOST = $(shell rustc --print host-tuple)

# A tour on a local control plane, with a real record if external-dns and BIND are installed. It stays up until Ctrl-C.
demo:
	cargo build --locked
	scripts/with-cluster.sh scripts/demo.sh "$(TARGET)/debug/external-dns-operator"

# Every test that can run here. The last lines name the tiers that could not.
test:
	cargo test --locked --no-fail-fast --lib --test offline
	cargo test --locked --test cluster

lint:
	cargo fmt --all --check
	# A macro declares these modules, so cargo fmt does not find them.
	rustfmt --check --edition 2024 src/resource/providers/*.rs src/resource/sources/*.rs
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	shellcheck --external-sources scripts/*.sh tests/data/*.sh .ci/run
	scripts/tools.sh target/tools helm
	target/tools/helm lint --strict charts/external-dns-operator
	# With aws-lc beside ring, rustls would panic on first use.
	! grep aws-lc Cargo.lock

# The chart's CRD and source roles, the reference pages and tables, and the snapshots.
generate:
	UPDATE_GENERATED=1 INSTA_UPDATE=always cargo test --locked --test offline

# See docs/performance.md. Unless OPERATOR names a binary, one is built as in the Dockerfile.
bench:
	$(if $(OPERATOR),,RUSTFLAGS="-C target-feature=+crt-static" cargo build --locked --release --target $(HOST))
	OPERATOR="$(or $(OPERATOR),$(TARGET)/$(HOST)/release/external-dns-operator)" cargo bench --locked --profile dev --bench operator

# Long churn under faults, then the fuzzers. `make test` runs both in short.
SOAK_STEPS ?= 4000
FUZZ_CASES ?= 500000
soak:
	SOAK_STEPS=$(SOAK_STEPS) cargo test --locked --test cluster -- soak::
	FUZZ_CASES=$(FUZZ_CASES) cargo test --locked --lib --test offline -- fuzz
	IMPORT_CASES=1000 cargo test --locked --test offline -- import::
