# The browser's parts: the WASM modules, the npm package around them, and the app.
.PHONY: web lint-web test-web test-firefox package bench-web bench-gpu

NODE_MODULES := node_modules/.package-lock.json
WASM_SOURCES := go.mod go.sum $(shell find core internal webgpu wasm -name node_modules -prune -o \( -name '*.go' ! -name '*_test.go' -o -name '*.wgsl' \) -print)
BROWSER_PACKAGE := wasm/dist/semblance.wasm wasm/dist/extras.wasm wasm/dist/semblance.js
TARBALL := dist/semblance-$(shell sed -n 's/.*"version": "\(.*\)".*/\1/p' wasm/package.json).tgz

web: www/dist/index.html

package: $(TARBALL)

lint-web: $(NODE_MODULES) $(LINT)
	$(WASM) $(LINT) run --build-tags node ./wasm/...
	npx biome check --error-on-warnings
	npx tsc

test-web: build package | need-test-programs
	PATH="$$(go env GOROOT)/lib/wasm:$$PATH" $(WASM) go test ./webgpu ./internal/bridge
	npx playwright test --config playwright --grep-invert 'Firefox|workerd'

test-firefox: wasm/dist/semblance.wasm wasm/dist/semblance.js
	npx playwright test --config playwright --grep Firefox

# PHOTOS names a folder of JPEG photos, in the place of made-up ones.
bench-web: build | need-test-programs
	npx playwright test --config bench/browser

# Dawn, the WebGPU of Chromium, is large and needed only here, so it is installed apart.
bench-gpu: wasm/dist/node.wasm wasm/dist/semblance.js
	npm install --prefix .cache/gpu --ignore-scripts --no-audit --no-fund --silent webgpu@0.6
	npx esbuild bench/browser/gpu.ts --bundle --format=esm --packages=external --outfile=.cache/gpu/gpu.mjs --log-level=warning
	node .cache/gpu/gpu.mjs $(ITEMS)

$(NODE_MODULES): package-lock.json | need-go
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

# A module's name is its build tag. Inlining in these packages would add size and little speed.
NOT_INLINED := runtime fmt reflect time syscall os strconv internal/strconv internal/reflectlite internal/bisect ./wasm/... ./webgpu ./core/archive ./core/profile
wasm/dist/node.wasm: $(wildcard edge/media/*.go edge/media/*/*.go)
wasm/dist/%.wasm: $(WASM_SOURCES) | need-go
	@mkdir -p $(@D)
	GOOS=js GOARCH=wasm go build -trimpath -buildvcs=false -ldflags='-s -w' -tags='nodynamic,$*' $(NOT_INLINED:%=-gcflags=%=-l) -o .cache/$*.wasm ./wasm
	go run ./wasm/shrink .cache/$*.wasm $@

wasm/dist/semblance.js: wasm/build.js $(wildcard wasm/src/*) $(NODE_MODULES)
	node wasm/build.js "$$(go env GOROOT)/lib/wasm/wasm_exec.js"

www/dist/index.html: $(BROWSER_PACKAGE) www/index.html www/vite.config.ts $(wildcard www/src/* www/public/*)
	npx vite build www --logLevel warn

$(TARBALL): $(BROWSER_PACKAGE) wasm/dist/node.wasm wasm/index.d.ts wasm/package.json docs/javascript.md LICENSE
	rm -rf dist/package && mkdir -p dist/package
	cp -R wasm/dist wasm/index.d.ts wasm/package.json LICENSE dist/package/
	cp docs/javascript.md dist/package/README.md
	npm pack ./dist/package --pack-destination dist --silent
	rm -rf dist/package
