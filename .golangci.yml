version: "2"
run:
  build-tags: [nodynamic]
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color, colors, gray, center, optimize, optimizer, normalize, quantize, quantizing, summarize, summarizes, serialize, initialize]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
