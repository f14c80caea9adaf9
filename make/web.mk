# The browser's parts: the WASM modules, the npm package around them, and the app.
.PHONY: web lint-web test-web test-bundlers test-firefox package bench-web bench-gpu

NODE_MODULES := node_modules/.package-lock.json
WASM_SOURCES := go.mod go.sum $(shell find core internal webgpu wasm \( -name '*.go' ! -name '*_test.go' -o -name '*.wgsl' -o -name '*.bin' \) -print)
BROWSER_PACKAGE := npm/dist/semblance.wasm npm/dist/extras.wasm npm/dist/semblance.js
TARBALL := dist/semblance-$(shell sed -n 's/.*"version": "\(.*\)".*/\1/p' npm/package.json).tgz

web: www/dist/index.html

package: $(TARBALL)

lint-web: $(NODE_MODULES) $(LINT)
	$(WASM) $(LINT) run --build-tags node ./wasm/...
	$(WASM) $(LINT) run --build-tags extras ./wasm/...
	npx biome check --error-on-warnings
	npx tsc

test-web: build package $(SHRINK) | need-test-programs
	$(TEST_WASM) ./webgpu ./internal/bridge
	npx playwright test --config playwright --grep-invert 'Firefox|workerd|bundled'

BUNDLERS := playwright/bundlers/node_modules/.package-lock.json
test-bundlers: package $(BUNDLERS) | need-test-programs
	npx playwright test --config playwright --grep bundled

$(BUNDLERS): playwright/bundlers/package-lock.json | need-go
	npm ci --prefix playwright/bundlers --ignore-scripts --no-audit --no-fund
	@touch $@

test-firefox: npm/dist/semblance.wasm npm/dist/semblance.js
	npx playwright test --config playwright --grep Firefox

# PHOTOS names a folder of JPEG photos, in the place of made-up ones.
bench-web: build | need-test-programs
	npx playwright test --config bench/browser

# Dawn, the WebGPU of Chromium, is large and needed only here, so it is installed apart.
bench-gpu: npm/dist/node.wasm npm/dist/semblance.js
	npm install --prefix .cache/gpu --ignore-scripts --no-audit --no-fund --silent webgpu@0.6
	npx esbuild bench/browser/gpu.ts --bundle --format=esm --packages=external --outfile=.cache/gpu/gpu.mjs --log-level=warning
	node .cache/gpu/gpu.mjs $(ITEMS)

$(NODE_MODULES): package-lock.json | need-go
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

# Each module's build tag. wasm/main.go says what they hold.
TAG_semblance := nocopies
TAG_extras := extras
TAG_node := node
# Inlining in these packages would add size and little speed.
NOT_INLINED := fmt reflect time syscall os strconv internal/strconv internal/reflectlite internal/bisect ./wasm/... ./webgpu ./core/archive ./core/profile
# Bounds checks stay wherever input is read. The runtime reads none, and gonum checks its arguments first.
UNCHECKED := -gcflags='runtime=-l -B' -gcflags=internal/runtime/...=-B -gcflags=gonum.org/...=-B
PAGE_FLAGS := $(NOT_INLINED:%=-gcflags=%=-l) $(UNCHECKED)
npm/dist/node.wasm: $(shell find edge/media -name '*.go' ! -name '*_test.go')
npm/dist/%.wasm: $(WASM_SOURCES) $(SHRINK) make/web.mk | need-go
	@mkdir -p $(@D)
	$(PAGE_WASM) go build $(PAGE_FLAGS) -buildvcs=false -ldflags='-s -w' -tags='nodynamic,$(TAG_$*)' -o .cache/$*.wasm ./wasm
	$(SHRINK) .cache/$*.wasm $@

npm/dist/semblance.js: npm/build.js $(shell find npm/src -name '*.ts') $(GO_RUNTIME) $(NODE_MODULES)
	node npm/build.js $(GO_RUNTIME)

www/dist/index.html: $(BROWSER_PACKAGE) www/index.html www/vite.config.ts $(shell find www/src www/public -type f)
	npx vite build www --logLevel warn

$(TARBALL): $(BROWSER_PACKAGE) npm/dist/node.wasm npm/index.d.ts npm/package.json docs/javascript.md LICENSE $(wildcard scripts/notices*)
	rm -rf dist/package dist/semblance-*.tgz && mkdir -p dist/package
	cp -R npm/dist npm/index.d.ts npm/package.json LICENSE dist/package/
	cp docs/javascript.md dist/package/README.md
	scripts/notices package > dist/package/NOTICES.txt
	npm pack ./dist/package --pack-destination dist --silent
	rm -rf dist/package
