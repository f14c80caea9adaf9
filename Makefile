# make run [MEDIA=folder], make test, make lint, make build, make install, make bench

export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd
export CGO_ENABLED := 0
# The picture decoders would otherwise load whatever system libraries they find. With -trimpath everywhere,
# the tests and the command share what has been compiled.
export GOFLAGS := $(shell GOTOOLCHAIN=local GOEXPERIMENT= go env GOFLAGS 2>/dev/null) -tags=nodynamic -trimpath

PREFIX ?= $(HOME)/.local
LISTEN ?= 127.0.0.1:8080
# The app's trial data stays in the checkout, apart from the user's own collections.
DATA ?= .cache/data
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LINT := .cache/bin/golangci-lint
PEERS := .cache/peers/bin/python
WASM := GOOS=js GOARCH=wasm
SHRINK := .cache/shrink
GO_RUNTIME := .cache/go-runtime.js
# For the npm package. The newer allocator and collector would add 15 KB to what a page downloads.
PAGE_WASM := $(WASM) GOEXPERIMENT=simd,nosizespecializedmalloc,nogreenteagc
TEST_WASM = $(PAGE_WASM) go test $(PAGE_FLAGS) -exec '$(abspath scripts/run-wasm)'
# The packages that are pure Go, and run in a page as they do natively.
PORTABLE = ./core/... $(filter-out %/pgtest/ %/bridge/,$(wildcard ./internal/*/))

.PHONY: build run install test test-go test-race lint lint-go bench bench-features bench-load bench-static clean need-go need-test-programs

build: web | need-go
	go build -ldflags '-X main.version=$(VERSION)' -o bin/semblance ./edge/cmd/semblance

include make/*.mk

# A file that cannot be read is named, and does not keep the app from starting.
run: build
	@if [ -n "$$MEDIA" ]; then bin/semblance index --data '$(DATA)' -- "$$MEDIA" || [ -e "$$MEDIA" ]; fi
	bin/semblance serve --data '$(DATA)' --listen '$(LISTEN)'

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/semblance '$(DESTDIR)$(PREFIX)/bin/'

test: test-go test-web

# The second run is without SIMD, which only the arithmetic and the stored forms could notice.
test-go: $(SHRINK) | need-go need-test-programs
	go test ./...
	GOEXPERIMENT= go test -short $(PORTABLE) ./edge/internal/golden
	$(TEST_WASM) -short $(PORTABLE)

# The packages that share memory between goroutines. The arithmetic below them shares none, and would be many
# times slower if it were watched. Only these test binaries use cgo, which the race detector needs.
# Unwatched code would call the specialised allocator, whose blocks the detector takes for shared.
CONCURRENT := ./core/collection ./edge/api ./edge/store/bolt ./edge/store/durable ./edge/store/sharded
ARITHMETIC := ./internal/vec ./internal/cluster ./internal/feature ./core/sqfd ./core/emd gonum.org/...
test-race: | need-go
	@scripts/need gcc
	CGO_ENABLED=1 GOEXPERIMENT=simd,nosizespecializedmalloc \
		go test -short -race $(ARITHMETIC:%=-gcflags=%=-race=false) $(CONCURRENT)

lint: lint-go lint-web

lint-go: $(LINT)
	$(LINT) run ./...
	GOEXPERIMENT= $(LINT) run ./internal/vec/...
	$(WASM) $(LINT) run $(PORTABLE) ./internal/bridge ./webgpu/... ./wasm/...

$(SHRINK): go.mod $(filter-out %_test.go,$(wildcard tools/shrink/*.go)) | need-go
	go build -o $@ ./tools/shrink

# Go's wasm_exec.js writes to globalThis and sets timers. This wraps it, so that each instance has its own of both.
$(GO_RUNTIME): go.mod Makefile | need-go
	@mkdir -p $(@D)
	{ echo 'export default function (globalThis, setTimeout, clearTimeout) {'; \
	  echo 'const fs = { writeSync: (...all) => globalThis.fs.writeSync(...all) };'; \
	  cat "$$(go env GOROOT)/lib/wasm/wasm_exec.js"; \
	  echo 'return new globalThis.Go(); }'; } > $@

$(LINT): | need-go
	GOBIN='$(abspath $(@D))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# PHOTOS names a folder of JPEG photos; ITEMS is the largest collection.
bench: build $(PEERS)
	go run ./bench/speed --python $(PEERS) --photos="$$PHOTOS" $(if $(ITEMS),--items $(ITEMS)) $(SECTIONS)

# MUSIC names a folder of tracks.
bench-features: build worker $(POSTGRES)
	@scripts/need ffmpeg
	$(WITH_POSTGRES) $(WITH_NODE) go run ./bench/features --photos="$${PHOTOS:?}" --music="$${MUSIC:?}" $(FLAGS)

bench-static: | need-go
	SEMBLANCE_ITEMS="$$(realpath "$${SIGNATURES:?}")" go test ./core/archive -run '^$$' -bench FirstResult -benchtime 100x

bench-load: | need-go
	go run ./bench/load $(if $(DURATION),-duration $(DURATION)) "$${PHOTOS:?}"

$(PEERS):
	@scripts/need micromamba
	micromamba create -y -q -p '$(abspath .cache/peers)' --override-channels -c conda-forge python=3.12 py-opencv=5 pot faiss-cpu matplotlib-base

need-go:
	@scripts/need go node npm

need-test-programs:
	@scripts/need chromium ffmpeg mogrify cjpeg cwebp

clean:
	rm -rf bin dist .cache node_modules playwright/bundlers/node_modules npm/dist www/dist/*
