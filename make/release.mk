# Release archives, and the tests of what users install, on the processors that they have.
.PHONY: release test-release test-neon test-old-cpus

# scripts/need puts Go and Node here when the system's are too old.
export PATH := $(abspath .cache/go/bin):$(abspath .cache/node/bin):$(PATH)

TARGETS ?= $(foreach system,linux darwin windows,$(system)/amd64 $(system)/arm64)

release: web | need-go
	scripts/release '$(VERSION)' $(TARGETS)

# This tests the last commit, as a clone has it. The other systems are compiled and not linked.
test-release: | need-go
	@scripts/need git curl
	scripts/test-release
	$(MAKE) -j2 compile-windows-amd64 compile-darwin-arm64

compile-%:
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go list -export ./edge/cmd/semblance

# On arm64 the compiler fuses multiplies with adds, so the plain twins must give the profiles' output too.
test-neon: | need-go
	@scripts/need qemu-aarch64
	SEMBLANCE_VECTOR_BITS=128 GOARCH=arm64 go test -timeout 30m -exec 'qemu-aarch64 -cpu cortex-a72' $(PORTABLE) ./edge/internal/golden
	GOEXPERIMENT= GOARCH=arm64 go test -exec qemu-aarch64 -run NeverChange ./core/extract

# Each of qemu's models has the width of its vectors: AVX2; AVX alone; SSE2 alone.
test-old-cpus: | need-go
	@scripts/need qemu-x86_64
	for cpu in Haswell:256 IvyBridge:0 qemu64:0; do \
		SEMBLANCE_VECTOR_BITS=$${cpu#*:} GOARCH=amd64 go test -exec "qemu-x86_64 -cpu $${cpu%:*},check=off" \
			-run 'AsWide|NeverChange|OldStores' ./internal/vec ./core/extract ./edge/internal/golden || exit; \
	done
