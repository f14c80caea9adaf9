//go:build workerd

package workerd_test

import (
	"archive/zip"
	"os"
	"testing"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/cmd/worker/workerd"
	"github.com/semblance/semblance/edge/internal/contract"
)

// The first release wrote these objects, from the exports whose answers edge/internal/golden pins.
// Neither may change.
func TestObjectsOfVersion1OpenWhole(t *testing.T) {
	t.Parallel()
	w := &worker{options: workerd.Options{Folder: t.TempDir(), Variables: []string{adminSecret}}}
	objects := must(zip.OpenReader("testdata/objects1.zip"))
	defer objects.Close()
	if err := os.CopyFS(w.options.Folder, objects); err != nil {
		t.Fatal(err)
	}
	w.start(t)
	w.Expect("GET /v1/collections/copies", "", 200, `"items":3,"shards":2`)

	for _, name := range []string{"trained", "copies", "audio", "custom"} {
		file := must(os.ReadFile("../../../internal/golden/testdata/1/" + name + ".sma"))
		exported := must(archive.Open(t.Context(), archive.InMemory(file)))
		var items []signature.Item
		for it, err := range exported.All(t.Context()) {
			items = append(items, must(it, err))
		}
		twin := contract.NewTwin(t, w, "fresh-"+name, exported.Profile())
		twin.Put(items...)
		twin.Tested = must(w.Open(t.Context(), name))
		twin.Export()
		twin.SearchEveryWay(items[0], items[1].ID)
		twin.Put(items[:2]...)
		twin.Export()
	}
}
