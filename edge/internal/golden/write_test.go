package golden

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/store/tokens"
	"github.com/semblance/semblance/edge/wire"
)

var newFolder = flag.String("new", "", "a golden folder to add; it must not exist")

func TestWriteNewFolder(t *testing.T) {
	if *newFolder == "" {
		t.Skip("needs -new")
	}
	if err := os.Mkdir(*newFolder, 0o755); err != nil {
		t.Fatal(err)
	}
	write := func(name string, data []byte) { check(os.WriteFile(filepath.Join(*newFolder, name), data, 0o644)) }
	write(storeFile, newStore(t))
	for _, s := range sampleCollections {
		var export, answers bytes.Buffer
		check(archive.Write(&export, s.profile(), s.all()))
		write(s.name+".sma", export.Bytes())
		for suffix, data := range s.files() {
			write(s.name+suffix, data)
		}
		for _, search := range s.searches {
			check(wire.WriteLine(&answers, ask(t, inMemory(s), search).Results))
		}
		write(s.name+".answers.jsonl", answers.Bytes())
	}
	token, _, err := tokens.In(*newFolder).Create("shop page",
		[]api.Right{"match", "search", "add", "monitor", "admin"}, []string{"image", "audio"})
	check(err)
	write(tokenFile, []byte(token))
}

// newStore grows the first collection until it has a basis, and then shrinks it, to keep the file small.
func newStore(t *testing.T) []byte {
	dir := t.TempDir()
	db := must(bolt.Open(dir, bolt.Write))
	for i, s := range sampleCollections {
		c, _, err := db.Create(t.Context(), s.name, s.profile())
		check(err)
		grow, shrink := collection.Batch{Put: s.all()}, collection.Batch{}
		for n := s.items; i == 0 && n < collection.FirstTraining; n++ {
			// A store discards a basis that holds a point of a removed item alone, so these are repeats.
			it := s.item(n % s.items)
			it.ID = fmt.Sprint("repeat ", n)
			grow.Put, shrink.Delete = append(grow.Put, it), append(shrink.Delete, it.ID)
		}
		check(c.Apply(t.Context(), grow))
		db.Settle(t.Context())
		check(c.Apply(t.Context(), shrink))
	}
	check(db.Close())

	compact := filepath.Join(dir, "compact")
	from := must(bbolt.Open(filepath.Join(dir, bolt.FileName), 0o600, nil))
	to := must(bbolt.Open(compact, 0o600, &bbolt.Options{PageSize: from.Info().PageSize}))
	check(errors.Join(bbolt.Compact(to, from, 0), from.Close(), to.Close()))
	var packed bytes.Buffer
	zip := must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
	must(zip.Write(must(os.ReadFile(compact))))
	check(zip.Close())
	return packed.Bytes()
}
