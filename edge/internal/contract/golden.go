package contract

import (
	"os"
	"testing"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// OpensWhole checks a collection that an earlier release filled from an export. It must hold and
// answer just what those items do in memory, and go on doing so after a write.
func OpensWhole(t *testing.T, catalog store.Catalog, name, exportPath string) {
	t.Helper()
	exported := must(archive.Open(t.Context(), archive.InMemory(must(os.ReadFile(exportPath)))))
	var items []signature.Item
	for it, err := range exported.All(t.Context()) {
		items = append(items, must(it, err))
	}
	twin := NewTwin(t, catalog, "fresh-"+name, exported.Profile())
	twin.Put(items...)
	twin.Tested = must(catalog.Open(t.Context(), name))
	for range 2 {
		twin.Export()
		twin.SearchEveryWay(items[0], items[1].ID)
		twin.Put(items[:2]...)
	}
}
