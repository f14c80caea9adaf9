//go:build workerd

package workerd_test

import (
	"archive/zip"
	"os"
	"testing"

	"github.com/semblance/semblance/edge/cmd/worker/workerd"
	"github.com/semblance/semblance/edge/internal/contract"
)

// Releases 0.1 and 0.2 wrote these objects, from the exports whose answers edge/internal/golden pins.
// None may change. The first collection of each has two shards.
func TestObjectsOfEachReleaseOpenWhole(t *testing.T) {
	t.Parallel()
	for number, names := range map[string][]string{
		"1": {"copies", "trained", "audio", "custom"},
		"2": {"picture-marks", "sound-marks", "video-marks"},
	} {
		t.Run(number, func(t *testing.T) {
			w := &worker{options: workerd.Options{Folder: t.TempDir(), Variables: []string{adminSecret}}}
			objects := must(zip.OpenReader("testdata/objects" + number + ".zip"))
			defer objects.Close()
			if err := os.CopyFS(w.options.Folder, objects); err != nil {
				t.Fatal(err)
			}
			w.start(t)
			w.Expect("GET /v1/collections/"+names[0], "", 200, `"items":3,"shards":2`)
			for _, name := range names {
				contract.OpensWhole(t, w, name, "../../../internal/golden/testdata/"+number+"/"+name+".sma")
			}
		})
	}
}
