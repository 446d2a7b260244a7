CARGO ?= cargo
BIN := $(or $(CARGO_TARGET_DIR),target)/release

.PHONY: run build test test-faults test-corpus lint bench debug-binaries

run: build
	@exec etc/run.sh $(BIN)

build:
	$(CARGO) build --release --locked --workspace

# The end-to-end tests start these.
debug-binaries:
	$(CARGO) build --locked --workspace

test: debug-binaries
	$(CARGO) test --locked --workspace

test-faults: debug-binaries
	$(CARGO) test --locked --workspace --test e2e -- --ignored

test-corpus: debug-binaries
	@test -d "$(CORPUS)" || { echo "usage: make test-corpus CORPUS=<folder of real map files>"; exit 2; }
	CORPUS="$$(cd "$(CORPUS)" && pwd)" $(CARGO) test --locked --workspace --test corpus -- --ignored

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	shellcheck .ci/run etc/run.sh
	luacheck --quiet --std lua54 --read-globals map -- etc/demo/scripts
	sqlfluff lint sql
	buf lint proto

bench: build
	@$(BIN)/bench $(W) $(N) $(if $(S),--seconds $(S)) $(if $(T),--set MapUpdate.Threads=$(T)) \
		$(addprefix --set ,$(SET)) $(if $(PEERS),--peers "$(PEERS)") $(if $(CORPUS),--corpus "$(CORPUS)")
