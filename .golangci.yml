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
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 4
      shorten-comments: true
      reformat-tags: false
  exclusions:
    # The compiler adds a no-op for each vector call on a line of its own, which slows a kernel's inner loop.
    paths: ['_simd\.go$']
