//go:build postgres

package postgres

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// marked returns a picture with random marks, which are the same for the same seed.
func marked(id string, seed int) signature.Item {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	marks := make([]fingerprint.Mark, 200)
	for i := range marks {
		marks[i] = fingerprint.Mark{
			Word: random.Uint32(), Weak: 0xf << random.IntN(28),
			X: uint16(random.IntN(fingerprint.PositionSteps)), Y: uint16(random.IntN(fingerprint.PositionSteps)),
			Size: uint8(10 + random.IntN(20)), Angle: uint8(random.IntN(fingerprint.AngleSteps)),
		}
	}
	header := fingerprint.Header{Kind: fingerprint.Picture, Form: fingerprint.Query, Width: 400, Height: 300}
	return signature.Item{ID: id, Profile: profile.ImageCopy2, Fingerprint: must(fingerprint.New(header, marks))}
}

// fingerprintsIn returns a new collection of so many pictures, whose IDs are their seeds.
func fingerprintsIn(tb testing.TB, s *Store, count int) *Collection {
	c, _, err := s.Create(tb.Context(), "copies", must(profile.Named(profile.ImageCopy2)))
	check(err)
	for first := 0; first < count; first += 1000 {
		var batch collection.Batch
		for i := first; i < min(count, first+1000); i++ {
			batch.Put = append(batch.Put, marked(fmt.Sprint(i), i))
		}
		check(c.Apply(tb.Context(), batch))
	}
	return c.(*Collection)
}

func expectFound(t *testing.T, c *Collection, q collection.Query, want string) {
	t.Helper()
	var ids []string
	for _, r := range must(c.Search(t.Context(), q)).Results {
		ids = append(ids, r.ID)
	}
	if fmt.Sprint(ids) != want {
		t.Errorf("found %v, want %s", ids, want)
	}
}

func TestPostingsFollowTheirItems(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, holders []database) {
		s := d.open(t, Write)
		c := fingerprintsIn(t, s, 30)
		twin := marked("twin", 7)
		twin.Meta = []byte(`{"shop":"north"}`)
		check(c.Apply(t.Context(), collection.Batch{Put: []signature.Item{twin, marked("3", 7)},
			Delete: []string{"4"}}))

		query := marked("", 7)
		expectFound(t, c, collection.Query{Item: query}, "[3 7 twin]")
		expectFound(t, c, collection.Query{Item: query, Filter: collection.Filter{"shop": {"north"}}}, "[twin]")
		check(c.Apply(t.Context(), collection.Batch{Patch: []collection.Patch{{ID: "7",
			Meta: []byte(`{"shop":"north"}`)}}}))
		expectFound(t, c, collection.Query{Item: query, Filter: collection.Filter{"shop": {"north"}}}, "[7 twin]")
		expectFound(t, c, collection.Query{Item: signature.Item{ID: "7"}}, "[3 twin]")
		expectFound(t, c, collection.Query{Item: marked("", 3)}, "[]")
		expectFound(t, c, collection.Query{Item: marked("", 4)}, "[]")
		query.Fingerprint = query.Fingerprint.Private(1)
		expectFound(t, c, collection.Query{Item: query, N: 1}, "[3]")

		postings := func() (sum int) {
			for _, h := range holders {
				sum += h.count("SELECT count(*) FROM semblance.postings")
			}
			return sum
		}
		if items := must(c.Len(t.Context())); items != 30 || postings() != 30*200 {
			t.Errorf("%d items have %d postings", items, postings())
		}
		check(s.Drop(t.Context(), "copies"))
		if postings() != 0 {
			t.Error("postings outlast their collection")
		}
	})
}

func TestASearchReadsPostingsFromTheirIndex(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, holders []database) {
		s := d.open(t, Write)
		const releaseSQL = "SELECT current_setting('server_version_num')::integer / 10000"
		if len(holders) > 1 && d.count(releaseSQL) < 17 {
			t.Skip("a shard of this release prefers a pass until its table is large")
		}
		c := fingerprintsIn(t, s, 300*len(holders))
		for _, h := range holders {
			h.exec("VACUUM ANALYZE semblance.postings")
		}
		expectFound(t, c, collection.Query{Item: marked("", 7)}, "[7]")
		check(s.Close()) // a session reports its reads as it ends
		for _, h := range holders {
			const reads = "SELECT %s FROM pg_stat_user_tables WHERE relname = 'postings'"
			for began := time.Now(); h.count(fmt.Sprintf(reads, "idx_scan + seq_tup_read")) == 0; {
				if time.Since(began) > time.Minute {
					t.Fatal("no read was reported")
				}
				time.Sleep(20 * time.Millisecond)
			}
			if rows := h.count(fmt.Sprintf(reads, "seq_tup_read")); rows > 0 {
				t.Errorf("%d postings were read by a pass over the table", rows)
			}
		}
	})
}

// BenchmarkFingerprints searches 10,000 pictures for a stranger, and reports what each takes on the disk.
func BenchmarkFingerprints(b *testing.B) {
	const count = 10_000
	d := newDatabase(instances[0])
	s := must(Open(b.Context(), d.url(), Write))
	defer s.Close()
	began := time.Now()
	c := fingerprintsIn(b, s, count)
	writing := time.Since(began)
	d.exec("VACUUM ANALYZE")
	query := collection.Query{Item: marked("", -1)}
	for b.Loop() {
		must(c.Search(b.Context(), query))
	}
	size := d.count(
		"SELECT pg_total_relation_size('semblance.postings') + pg_total_relation_size('semblance.fingerprints')",
	)
	b.ReportMetric(float64(size)/count, "bytes/item")
	b.ReportMetric(count/writing.Seconds(), "writes/s")
}
