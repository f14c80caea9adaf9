package postgres

import (
	"bytes"
	"slices"
	"testing"
)

func TestHalfvecIsPgvectorsForm(t *testing.T) {
	numbers := []float32{0, 1, -2, 2040, 32768, -1025}
	// The count, a spare word, and IEEE 754's binary16 of each.
	want := []byte{0, 6, 0, 0, 0, 0, 0x3c, 0, 0xc0, 0, 0x67, 0xf8, 0x78, 0, 0xe4, 1}
	if got := halfvec(numbers); !bytes.Equal(got, want) || !slices.Equal(readHalfvec(nil, want), numbers) {
		t.Errorf("got %x and %v", got, readHalfvec(nil, want))
	}
}
