PREFIX ?= $(HOME)/.local
BINARY := target/release/hopscope

.PHONY: run build test sessions install libtorch

run: build
	@$(BINARY)

build: libtorch
	cargo build --release --locked
	$(BINARY) setup

# In release mode, so that the dependencies are built once and the models run at their real speed.
test: libtorch
	cargo test --release --locked --no-run
	$(BINARY) setup
	cargo test --release --locked

# Records the shipped sessions again, and draws the README's picture from one.
sessions: build
	$(BINARY) record sessions/*.toml
	$(BINARY) export sessions/rodney-king.json --at "round 1 fission" --format screen -o docs/explorer.svg

install: build
	install -d "$(PREFIX)/bin"
	install $(BINARY) "$(PREFIX)/bin/hopscope"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH.";; esac

libtorch:
ifndef LIBTORCH
	@python3 scripts/libtorch.py
endif
