//go:build postgres

package postgres

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/store"
)

var program = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "semblance")
	if output, err := exec.Command("go", "build", "-o", path, "../../cmd/semblance").CombinedOutput(); err != nil {
		panic(fmt.Sprint(err, string(output)))
	}
	return path
})

// command has the database, and no other setting, in its environment.
func (d database) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program(), args...)
	cmd.Env = []string{"SEMBLANCE_POSTGRES=" + d.url()}
	return cmd
}

// run returns what a command prints, which must hold some parts.
func (d database) run(t *testing.T, line string, parts ...string) string {
	t.Helper()
	var messages bytes.Buffer
	cmd := d.command(strings.Fields(line)...)
	cmd.Stderr = &messages
	output, err := cmd.Output()
	all := fmt.Sprint(string(output), messages.String(), err)
	if err != nil && len(parts) == 0 || strings.Contains(all, d.Password) {
		t.Fatalf("%s: %s", line, all)
	}
	for _, part := range parts {
		if !strings.Contains(all, part) {
			t.Errorf("%s: %q lacks %q", line, all, part)
		}
	}
	return strings.TrimSpace(string(output))
}

type server struct {
	contract.Server
	process *exec.Cmd
}

func (d database) serve(t *testing.T) server {
	cmd := d.command("serve", "--listen", "127.0.0.1:0", "--log-level", "error")
	messages := bufio.NewReader(must(cmd.StderrPipe()))
	check(cmd.Start())
	s := server{contract.Server{T: t}, cmd}
	t.Cleanup(s.kill)
	line, _ := messages.ReadString('\n')
	if _, s.URL, _ = strings.Cut(strings.TrimSpace(line), " at "); !strings.HasPrefix(s.URL, "http://") {
		t.Fatal(line)
	}
	go func() { _, _ = io.Copy(io.Discard, messages) }()
	return s
}

func (s server) kill() { _, _ = s.process.Process.Kill(), s.process.Wait() } // it may have ended

func TestContractOverHTTP(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		token := d.run(t, "token --can admin")
		contract.HTTP(t, d.serve(t).URL, token)
	})
}

func TestServersShareWritesAndTokensAtOnce(t *testing.T) {
	onOneAndThree(t, func(t *testing.T, d database, _ []database) {
		servers := []server{d.serve(t), d.serve(t)}
		for _, definition := range []string{`{"features":"points"}`, `{"features":"points","sigma":2}`} {
			servers[0].Expect("PUT /v1/collections/c", definition, 201)
			for i := range 20 {
				a, b := servers[i%2], servers[1-i%2]
				a.Expect(fmt.Sprint("PUT /v1/collections/c/items/", i), "{"+contract.Point(i)+"}", 200)
				if found := b.Found(`{"n":1,` + contract.Point(i+1) + "}"); found != fmt.Sprintf("[{%d}]", i) {
					t.Fatalf("after writing %d, the other server finds %s", i, found)
				}
			}
			servers[1].Expect("DELETE /v1/collections/c/items/3", "", 204)
			servers[0].Expect("GET /v1/collections/c", "", 200, `"items":19`)
			servers[0].Expect("DELETE /v1/collections/c", "", 204)
		}
		token := d.run(t, "token --can search --name ours")
		d.run(t, "token list", "ours")
		for _, status := range []int{200, 401} {
			for _, s := range servers {
				s.Expect("GET /v1/collections", "", 401)
				s.Expect("GET /v1/collections\nAuthorization: Bearer "+token, "", status)
			}
			if status == 200 {
				d.run(t, "token revoke "+token)
			}
		}
		d.run(t, "token revoke "+token, "not found")
	})
}

// writer sends batches through whichever server is running, and notes those that are acknowledged.
type writer struct {
	through      atomic.Pointer[store.Collection]
	acknowledged sync.Map
	count        atomic.Int64
}

const itemsInBatch = 25

func (w *writer) use(s server) {
	c, _, err := must(client.New(s.URL, "")).Create(s.Context(), "c", small)
	w.through.Store(new(must(c, err)))
}

func (w *writer) write(ctx context.Context, seed uint64) {
	for m, i := contract.NewMaker(small, seed), 0; ctx.Err() == nil; i++ {
		prefix := fmt.Sprint(seed, "-", i, "/")
		items := m.Items(prefix, itemsInBatch)
		if (*w.through.Load()).Apply(ctx, collection.Batch{Put: items}) == nil {
			w.acknowledged.Store(prefix, items[0])
			w.count.Add(1)
		} else {
			time.Sleep(20 * time.Millisecond)
		}
	}
}

func (w *writer) await(t *testing.T, batches int64) {
	for target, began := w.count.Load()+batches, time.Now(); w.count.Load() < target; time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("writes have stopped")
		}
	}
}

func TestNoAcknowledgedWriteIsLost(t *testing.T) {
	t.Parallel()
	for _, sharded := range []bool{false, true} {
		t.Run(fmt.Sprint("sharded=", sharded), func(t *testing.T) {
			t.Parallel()
			first := ownInstance(t)
			d, crashed := newDatabase(first), first
			if sharded {
				crashed = ownInstance(t)
				d, _ = newSharded(first, instances[1], crashed)
			}
			var w writer
			s := d.serve(t)
			w.use(s)
			ctx, stop := context.WithCancel(t.Context())
			var group sync.WaitGroup
			for seed := range uint64(3) {
				group.Go(func() { w.write(ctx, seed) })
			}
			// The first training falls among these.
			for range 3 {
				w.await(t, 15)
				s.kill()
				s = d.serve(t)
				w.use(s)
			}
			for _, crash := range []interface {
				Crash()
				Resume() error
			}{crashed, first} {
				w.await(t, 10)
				crash.Crash()
				s.Expect("GET /v1/collections/c", "", 503)
				check(crash.Resume())
			}
			w.await(t, 5)
			stop()
			group.Wait()
			s.kill()

			c, held := must(d.open(t, Read).Open(t.Context(), "c")), map[string]int{}
			for it, err := range c.Export(t.Context()) {
				held[strings.TrimRight(must(it, err).ID, "0123456789")]++
			}
			for prefix, first := range w.acknowledged.Range {
				found := must(c.Search(t.Context(), collection.Query{Item: first.(signature.Item), N: 1})).Results
				if held[prefix.(string)] != itemsInBatch || found[0].ID != prefix.(string)+"0" {
					t.Errorf("batch %s has %d items, and its first is found as %s", prefix, held[prefix.(string)],
						found[0].ID)
				}
			}
			for prefix, count := range held {
				if count != itemsInBatch && !sharded {
					t.Errorf("batch %s has only %d items", prefix, count)
				}
			}
		})
	}
}

func TestCommands(t *testing.T) {
	t.Parallel()
	d, shards := newDatabase(instances[2]), []database{newDatabase(instances[0]), newDatabase(instances[1])}
	d.run(t, "postgres shard "+shards[0].url()+" "+shards[1].url(), "2 shards")
	folder := filepath.Join(t.TempDir(), "photos")
	check(os.Mkdir(folder, 0o700))
	path := func(i int) string { return filepath.Join(folder, fmt.Sprint(i, ".png")) }
	for i := range 4 {
		testmedia.Write(t, path(i), testmedia.PNG(testmedia.Scene(uint64(i), 64, 48)))
	}
	d.run(t, "index "+folder, "indexed 4 items")
	check(os.Remove(path(3)))
	d.run(t, "index "+folder, "3 unchanged, 1 removed")
	d.run(t, "search -n 1 --json "+path(1), `"id":"photos/1.png","distance":0,`)
	for _, shard := range shards {
		if shard.count(
			"SELECT count(*) FROM semblance.items WHERE encode(id || origin, 'escape') ~ '^/|photos.*photos|path'",
		) > 0 {
			t.Error("a path has left the machine")
		}
	}
	d.serve(t).Expect("GET /v1/collections/image/items/photos%2F1.png/preview", "", 404)
	exported := filepath.Join(t.TempDir(), "items.jsonl")
	check(os.WriteFile(exported, []byte(d.run(t, "export")), 0o600))
	d.run(t, "import -c again "+exported, "imported 3 items")
	withWholePath := strings.Replace(d.run(t, "extract "+path(0)), "photos/0.png", path(0), 1)
	check(os.WriteFile(exported, []byte(withWholePath), 0o600))
	d.run(t, "import "+exported, "is a path on this machine")
	d.run(t, "postgres hnsw again", "by HNSW")
	d.run(t, "remove "+path(2), "removed 1 item")
	d.run(t, "info", "again\timage-1\t3 items", "image\timage-1\t2 items")
	moved := filepath.Join(t.TempDir(), "moved")
	check(os.Rename(folder, moved))
	d.run(t, "index "+moved, "indexed 3 items", "2 files had moved")
	d.run(t, "rebuild -c image --profile image-private "+moved, "image\timage-private-1\t3 items")
	d.run(t, "index "+moved, "3 unchanged")
	d.run(t, "info --data "+folder, "nothing is indexed")
	d.run(t, "info --data "+folder+" --postgres "+shards[0].url(), "cannot be used together")
	d.run(t, "serve --help", "--postgres")
}
