//go:build postgres

package postgres

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/wire"
)

const describeSchema = `SELECT string_agg(line, E'\n' ORDER BY line) FROM (
	SELECT concat_ws(' ', relname, reloptions, attname, format_type(atttypid, atttypmod), attnotnull, attstorage)
		FROM pg_class JOIN pg_attribute ON attrelid = oid WHERE relnamespace = 'semblance'::regnamespace AND attnum > 0
	UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'semblance'
	UNION ALL SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'semblance'::regnamespace
	UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal) parts (line)`

// The first release wrote this dump of schema version 1, with the items of the file beside it.
// Neither may change.
func TestSchemaVersion1KeepsOpening(t *testing.T) {
	t.Parallel()
	old, fresh := newDatabase(instances[1]), newDatabase(instances[1])
	old.exec(string(must(os.ReadFile("testdata/schema1.sql"))))
	w := newTwin(t, fresh, "c", small)
	var items []signature.Item
	for it, err := range wire.JSONItems(must(os.ReadFile("testdata/schema1.jsonl"))) {
		items = append(items, must(it, err))
	}
	w.Put(items...)
	s := old.open(t, Read)
	w.Tested = must(s.Open(t.Context(), "golden"))

	var migrated, made string
	check(old.Scan(old.name, describeSchema, &migrated))
	if check(fresh.Scan(fresh.name, describeSchema, &made)); migrated != made {
		t.Errorf("the schema has changed with no migration:\n%s\n\nagainst\n\n%s", migrated, made)
	}
	grant := must(s.Tokens().Find(api.Hash("smb_GOLDEN")))
	if !s.Tokens().Required() || grant == nil || grant.Can[0] != api.Search {
		t.Errorf("the token can %+v", grant)
	}
	w.Export()
	// With this many more, searches go by the stored bounds.
	w.Put(w.Items("new", collection.FirstTraining)...)
	for _, it := range items {
		w.Get(it.ID)
		w.Search(collection.Query{Item: it, N: 1})
		w.Search(collection.Query{Item: it, Radius: new(0.0), Metric: "emd",
			Filter: collection.Filter{"tags": {"all"}}})
	}
	w.SearchEveryWay(items[0], items[1].ID)
	w.Put(items[:3]...)
	w.Export()
}

// The dump is of schema version 2, filled from the exports whose answers edge/internal/golden pins. It may not change.
func TestSchemaVersion2KeepsOpening(t *testing.T) {
	t.Parallel()
	old := newDatabase(instances[1])
	dump := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/schema2.sql.gz")))))
	old.exec(string(must(io.ReadAll(dump))))
	s := old.open(t, Read)
	for _, name := range []string{"picture-marks", "sound-marks", "video-marks", "audio"} {
		contract.OpensWhole(t, s, name, "../../internal/golden/testdata/2/"+name+".sma")
	}
}
