.PHONY: demo test lint audit generate bundle check-install bench hot-functions soak helm

TARGET = $(or $(CARGO_TARGET_DIR),target)
HOST = $(shell rustc --print host-tuple)
STATIC = --locked --release --config packaging/static.toml --target $(HOST)
WITH_HELM = PATH="$(CURDIR)/target/tools:$$PATH"

# A tour on a local control plane, with a real record if external-dns and BIND are installed. It stays up until Ctrl-C.
demo:
	cargo build --locked
	scripts/with-cluster.sh scripts/demo.sh "$(TARGET)/debug/external-dns-operator"

# Every test that can run here. The last lines name the tiers that could not.
test:
	cargo test --locked --no-fail-fast --lib --test offline
	cargo test --locked --test cluster

lint: helm
	cargo fmt --all --check
	# A macro declares these modules, so cargo fmt does not find them.
	rustfmt --check --edition 2024 src/resource/providers/*.rs src/resource/sources/*.rs
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	shellcheck --external-sources scripts/*.sh tests/data/*.sh .ci/run
	target/tools/helm lint --strict charts/external-dns-operator
	$(WITH_HELM) scripts/manifests.sh | diff deploy/operator.yaml - || { echo "Run make generate." && exit 1; }
	# With aws-lc beside ring, rustls would panic on first use.
	! grep aws-lc Cargo.lock

# The workflow, and the dependencies' advisories and licences. Needs actionlint and cargo-deny.
audit:
	actionlint
	cargo deny --locked check

# The chart's CRD and source roles, the plain manifests, the reference pages and tables, and the snapshots.
generate: helm
	UPDATE_GENERATED=1 INSTA_UPDATE=always cargo test --locked --test offline
	$(WITH_HELM) scripts/manifests.sh >deploy/operator.yaml

# An OLM bundle in target/bundle, for the operator's image in the repository IMAGE.
IMAGE ?= external-dns-operator
bundle: helm
	rm -rf target/bundle
	$(WITH_HELM) scripts/bundle.sh "$(IMAGE)" target/bundle

# The last commit, installed from a git URL and from its packages, against real DNS.
check-install:
	scripts/check-install.sh

# See docs/performance.md. Unless OPERATOR names a binary, one is built as in the Dockerfile.
bench:
	$(if $(OPERATOR),,cargo build $(STATIC))
	OPERATOR="$(or $(OPERATOR),$(TARGET)/$(HOST)/release/external-dns-operator)" cargo bench --locked --profile dev --bench operator

# The list of the functions that the server runs. Needs valgrind. See docs/performance.md.
hot-functions:
	cargo rustc $(STATIC) --package external-dns-operator --bin external-dns-operator -- -C strip=none
	scripts/with-cluster.sh scripts/hot-functions.sh "$(TARGET)/$(HOST)/release/external-dns-operator" packaging/hot-functions.ld

# Long churn under faults, then the fuzzers. `make test` runs both in short.
SOAK_STEPS ?= 4000
GATE_SOAK_STEPS ?= 1200
FUZZ_CASES ?= 500000
soak:
	SOAK_STEPS=$(SOAK_STEPS) GATE_SOAK_STEPS=$(GATE_SOAK_STEPS) cargo test --locked --test cluster -- soak::
	HAND_MADE=1000 cargo test --locked --test cluster -- ownership::names_move
	OPERAND_SPECS=200 cargo test --locked --test cluster -- random_specs::
	FUZZ_CASES=$(FUZZ_CASES) cargo test --locked --lib --test offline -- fuzz
	HISTORIES=50000 cargo test --locked --test offline -- histories::
	IMPORT_CASES=1000 cargo test --locked --test offline -- import::

helm:
	scripts/tools.sh target/tools helm
