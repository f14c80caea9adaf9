package vec

import (
	"os"
	"strconv"
	"testing"
)

// An emulator's run proves nothing if the kernels have quietly fallen back to plain Go.
func TestVectorsAreAsWideAsTheProcessorAllows(t *testing.T) {
	want := os.Getenv("SEMBLANCE_VECTOR_BITS")
	if want == "" {
		t.Skip("make test-neon and make test-old-cpus say what to expect")
	}
	if got := strconv.Itoa(Bits()); got != want {
		t.Errorf("vectors have %s bits, want %s", got, want)
	}
}
