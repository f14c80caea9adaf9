package evidence

import (
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/sigtest"
)

// The limit on a merge's size must not strand the early tables, since each slows every search.
func TestAGrowingIndexKeepsFewTables(t *testing.T) {
	r := sigtest.Rand(1)
	marks := make([]fingerprint.Mark, 20_000)
	for i := range marks {
		marks[i].Word = r.Uint32()
	}
	f, err := fingerprint.New(fingerprint.Header{Kind: fingerprint.Sound, Form: fingerprint.Stored}, marks)
	if err != nil {
		t.Fatal(err)
	}
	var ix Index
	for key := range uint64(200) {
		ix = ix.With(key, f)
		if len(ix.tables) > 7 {
			t.Fatalf("%d tables for %d items", len(ix.tables), key+1)
		}
	}
}
