PREFIX ?= $(HOME)/.local
export CARGO_TARGET_DIR := target
BINARY := target/release/hopscope
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ARCHIVE := hopscope-$(VERSION)-$(shell uname -sm | tr 'A-Z ' 'a-z-')
# tch wants 2.11.0 exactly, but any 2.11 will do, and scripts/libtorch.py checks that.
ifneq ($(LIBTORCH)$(LIBTORCH_USE_PYTORCH),)
export LIBTORCH_BYPASS_VERSION_CHECK := 1
endif

.PHONY: run build test sessions install dist libtorch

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
	$(BINARY) export sessions/rodney-king.json --at chain --format screen -o docs/explorer.svg

install: build
	@scripts/install.sh $(BINARY) "$(PREFIX)"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH.";; esac

# An archive that runs wherever it is unpacked, with libtorch's CPU half in it.
dist: libtorch
	cargo build --release --locked
	rm -rf target/$(ARCHIVE)
	scripts/install.sh $(BINARY) target/$(ARCHIVE)
	python3 scripts/libtorch.py --bundle target/$(ARCHIVE)/lib/hopscope
	cp -R README.md LICENSE CHANGELOG.md docs sessions target/$(ARCHIVE)
	tar -C target -czf target/$(ARCHIVE).tar.gz $(ARCHIVE)
	@echo "Wrote target/$(ARCHIVE).tar.gz"

libtorch:
	@for tool in python3 cargo c++; do command -v $$tool >/dev/null || \
		{ echo "hopscope needs $$tool to build: install it as the README says, and run make again." >&2; exit 1; }; done
	@python3 scripts/libtorch.py
