export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd
export CGO_ENABLED := 0
# The picture decoders would otherwise load whatever system libraries they find.
export GOFLAGS += -tags=nodynamic
