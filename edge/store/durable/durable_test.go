package durable

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/store"
)

// The SQL itself is tested on workerd, by `make test-edge`.

// noted keeps the statements of a transaction.
type noted struct {
	Storage
	statements []string
	largest    int
}

func (n *noted) Transact(statements iter.Seq[Statement]) error {
	for s := range statements {
		if blob, ok := s.Arguments[0].([]byte); ok {
			n.largest = max(n.largest, len(blob))
		}
		n.statements = append(n.statements, fmt.Sprintf("%.6s %q", s.SQL, s.Arguments))
	}
	return nil
}

func TestTheStoredRowsNeverChange(t *testing.T) {
	var n noted
	change := collection.Change{Delete: []uint64{1}, Basis: []byte("b"),
		Put: []collection.Record{{Key: 2, Item: []byte("item"), Projection: []byte("p")}}}
	want := `DELETE ["[[65536,131071]]"]; DELETE ["[[32768,65535]]"]; INSERT ["` +
		`\x00\x00\x02\x00\x00\x00\x00\x00\x04\x00item\x00\x80\x02\x00\x00\x00\x00\x00\x01\x00p\x00\x80\x00\x00\x00\x00\x00\x00\x01\x00b" ` +
		`"[[131072,1,14],[163840,15,11],[32768,26,11]]"]`
	if err := (&records{storage: &n}).Commit(change); err != nil || strings.Join(n.statements, "; ") != want {
		t.Errorf("got %s, %v", strings.Join(n.statements, "; "), err)
	}
}

func TestNoValueNearsTheLimitOfARow(t *testing.T) {
	var n noted
	err := (&records{storage: &n}).Commit(collection.Change{Put: []collection.Record{{Key: 1,
		Item: bytes.Repeat([]byte("x"), 5e6)}}})
	if err != nil || n.largest == 0 || max(n.largest, rowsRead*(headerBytes+pieceBytes)) > 2e6 {
		t.Errorf("a value of %d bytes, %v", n.largest, err)
	}
}

// states is objects that can only be peeked at.
type states struct {
	Peers
	of map[string]string
}

func (s states) Peek(_ context.Context, object string) ([]byte, int, error) {
	if state, ok := s.of[object]; ok {
		return []byte(state), 0, nil
	}
	return nil, 0, nil
}

func TestALaterFormatOrAMissingShardIsAnError(t *testing.T) {
	d := Directory{states{of: map[string]string{
		"collection/later": `{"format":2}`, "collection/torn": `{"format":1,"shards":2}`,
		"shard/torn/0":          `{"format":1,"shards":1}`,
		"collection/unfinished": `{"format":1,"shards":2,"unfinished":true}`,
	}}}
	for name, want := range map[string]error{"later": store.ErrUnavailable, "torn": store.ErrUnavailable,
		"unfinished": collection.ErrNotFound} {
		if _, err := d.Usage(t.Context(), name); !errors.Is(err, want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func ExampleDirectory_Usage() {
	// On Cloudflare, the peers are Durable Objects.
	directory := Directory{Peers: states{of: map[string]string{
		"collection/photos": `{"format":1,"shards":2}`,
		"shard/photos/0":    `{"format":1,"shards":1,"items":3,"bytes":4620}`,
		"shard/photos/1":    `{"format":1,"shards":1,"items":2,"bytes":3080}`,
	}}}
	fmt.Println(directory.Usage(context.Background(), "photos"))
	// Output: [{3 4620 0} {2 3080 0}] <nil>
}
