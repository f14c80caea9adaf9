package collection_test

import (
	"encoding/binary"
	"reflect"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/index"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestAnOutdatedBasisServesUntilMaintenanceReplacesIt(t *testing.T) {
	r, p := sigtest.Rand(1), pointsProfile(sigtest.Kernels(40)[0])
	c, store := newCollection(t, p)
	items := randomItems(r, 1500, 1<<30)
	must(t, c.Apply(collection.Batch{Put: items}))
	query := collection.Query{Item: randomItem(r, ""), N: 3}
	scanned := search(t, c, query)

	workspace, _ := sqfd.NewWorkspace(p.Kernel)
	var sample []sqfd.Prepared
	for _, it := range items {
		sample = append(sample, workspace.Prepare(it.Windows[0].Signature))
	}
	outdated, err := index.TrainVectors(p.Kernel, sample, index.Size{Landmarks: 128, Directions: 63})
	must(t, err)
	store.basis = append(binary.LittleEndian.AppendUint64(nil, collection.FirstTraining), outdated.Bytes()...)

	c = store.open(t, p)
	before := search(t, c, query)
	must(t, c.Maintain(t.Context()))
	after := search(t, store.open(t, p), query)
	if !reflect.DeepEqual(before.Results, scanned.Results) || !reflect.DeepEqual(after.Results, scanned.Results) {
		t.Errorf("got %v and then %v, want %v", before.Results, after.Results, scanned.Results)
	}
	if before.Distances > scanned.Distances/2 {
		t.Errorf("the outdated basis left %d distances of %d", before.Distances, scanned.Distances)
	}
	if stored, err := index.ReadBasis(store.basis[8:], p.Kernel); err != nil || stored.Outdated() {
		t.Errorf("the stored basis was not replaced (%v)", err)
	}
}
