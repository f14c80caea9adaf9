# The browser's parts: the WASM module, the npm package around it, and the app.
.PHONY: web lint-web test-web package bench-web
web lint-web test-web package bench-web:
