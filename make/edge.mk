# Cloudflare Workers: make worker, make test-edge, make bench-edge. docs/workers.md describes them.
.PHONY: worker lint-edge clean-edge test-edge bench-edge

WORKER := edge/cmd/worker
WORKER_MODULES := $(WORKER)/node_modules/.package-lock.json
WORKER_SOURCES := go.mod go.sum edge/api/openapi.json \
	$(shell find core internal edge/adapter edge/api edge/store edge/wire $(WORKER) -name node_modules -prune -o \( -name '*.go' ! -name '*_test.go' -o -name '*.bin' \) -print)
# Wrangler needs Node 22. An older machine gets one of its own.
WORKER_NODE := $(shell node -e 'process.exit(+(parseInt(process.versions.node) < 22))' 2>/dev/null || echo .cache/node/bin/node)
WITH_NODE := $(if $(WORKER_NODE),PATH="$(abspath $(dir $(WORKER_NODE))):$$PATH")

worker: $(WORKER)/dist/worker.wasm $(WORKER)/dist/runtime.js $(WORKER)/dist/assets/index.html bin/wrangler

lint: lint-edge

clean: clean-edge

clean-edge:
	rm -rf $(addprefix $(WORKER)/,dist node_modules .wrangler/tmp)

lint-edge: $(LINT) $(WORKER_MODULES) node_modules/.package-lock.json
	$(WASM) $(LINT) run ./edge/adapter ./$(WORKER)
	$(LINT) run --build-tags nodynamic,workerd ./$(WORKER)/workerd
	npx tsc --project $(WORKER)

test-edge: worker build package | need-test-programs
	go test -tags=nodynamic,workerd -count=1 -parallel=4 ./$(WORKER)/workerd
	npx playwright test --config playwright --grep workerd

# PHOTOS names a folder of JPEG photos.
bench-edge: worker build
	$(WITH_NODE) go run ./bench/worker --photos="$$PHOTOS"

.cache/node/bin/node:
	@scripts/need micromamba
	micromamba create -y -q -p '$(abspath .cache/node)' --override-channels -c conda-forge nodejs=22

$(WORKER_MODULES): $(WORKER)/package-lock.json | need-go $(WORKER_NODE)
	$(WITH_NODE) npm ci --prefix $(WORKER) --ignore-scripts --no-audit --no-fund
	@touch $@

# It uses the configuration in the current folder if there is one, and otherwise the shipped one.
bin/wrangler: $(WORKER_MODULES) make/edge.mk | $(WORKER_NODE)
	@mkdir -p $(@D)
	printf '%s\n' '#!/bin/sh' '[ -e wrangler.jsonc ] || cd "$(abspath $(WORKER))" || exit' \
	  '$(WITH_NODE) exec "$(abspath $(WORKER))/node_modules/.bin/wrangler" "$$@"' > $@
	chmod +x $@

$(WORKER)/dist/worker.wasm: $(WORKER_SOURCES) $(SHRINK) | need-go
	@mkdir -p $(@D)
	$(WASM) go build -buildvcs=false -ldflags='-s -w' -o .cache/worker.wasm ./$(WORKER)
	$(SHRINK) .cache/worker.wasm $@

$(WORKER)/dist/runtime.js: $(GO_RUNTIME)
	@mkdir -p $(@D)
	cp $< $@

$(WORKER)/dist/assets/index.html: www/dist/index.html $(WORKER)/_headers
	rm -rf $(@D) && mkdir -p $(@D)
	cp -R www/dist/* $(WORKER)/_headers $(@D)/
