package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

var kills = flag.Int("kills", 3, "how many times to kill the server")

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("SEMBLANCE_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// serve starts a server in a process of its own.
func (s shell) serve() (process *exec.Cmd, address string) {
	self, _ := os.Executable()
	process = exec.CommandContext(s.Context(), self, "serve")
	process.Env = append(
		os.Environ(),
		"SEMBLANCE_TEST_MAIN=1",
		"SEMBLANCE_LISTEN=127.0.0.1:0",
		"SEMBLANCE_LOG_LEVEL=error",
	)
	messages, _ := process.StderrPipe()
	s.check(process.Start())
	s.Cleanup(func() { _ = process.Wait() })
	line, _ := bufio.NewReader(messages).ReadString('\n')
	_, address, ok := strings.Cut(strings.TrimSpace(line), " at ")
	if !ok {
		s.Fatal(line)
	}
	return process, address
}

// writer replaces or deletes batches of its own, and knows what each slot may hold.
type writer struct {
	name int
	// acknowledged holds each slot's version, or 0 for none. One write may be in doubt.
	acknowledged  map[int]int
	slot, version int
	writes        int
}

const batchSize = 5

func (w *writer) write(t *testing.T, c store.Collection) error {
	w.slot, w.version = rand.IntN(60), w.writes+1
	var batch collection.Batch
	remove := w.acknowledged[w.slot] != 0 && rand.IntN(4) == 0
	for i := range batchSize {
		it, _ := wire.ParseItem(
			fmt.Appendf(
				nil,
				`{"id":"%d %d %d","points":[[%v,%v]],"weights":[1],"meta":{"v":%d}}`,
				w.name,
				w.slot,
				i,
				rand.Float32(),
				rand.Float32(),
				w.version,
			),
		)
		if remove {
			batch.Delete, w.version = append(batch.Delete, it.ID), 0
		} else {
			batch.Put = append(batch.Put, it)
		}
	}
	w.writes++
	err := c.Apply(t.Context(), batch)
	if err == nil {
		w.acknowledged[w.slot] = w.version
	}
	return err
}

func (w *writer) verify(t *testing.T, stored map[string]int) {
	for slot := range 60 {
		version := stored[fmt.Sprint(w.name, slot, 0)]
		for i := range batchSize {
			if got := stored[fmt.Sprint(w.name, slot, i)]; got != version {
				t.Fatalf("writer %d, slot %d: half a batch, of versions %d and %d", w.name, slot, version, got)
			}
		}
		if version != w.acknowledged[slot] && (slot != w.slot || version != w.version) {
			t.Fatalf(
				"writer %d, slot %d: version %d, but %d was acknowledged",
				w.name,
				slot,
				version,
				w.acknowledged[slot],
			)
		}
		w.acknowledged[slot] = version
	}
}

func TestKillingTheServerLosesNoAcknowledgedWriteAndLeavesNoHalfBatch(t *testing.T) {
	s := newShell(t)
	var writers []*writer
	for name := range 8 {
		writers = append(writers, &writer{name: name, acknowledged: map[int]int{}})
	}
	for round := 0; ; round++ {
		process, address := s.serve()
		server, _ := client.New(address, "")
		c, _, err := server.Create(t.Context(), "c", profile.Default(profile.Custom))
		s.check(err)
		stored, writes := map[string]int{}, 0
		for it, err := range c.Export(t.Context()) {
			var meta map[string]int
			s.check(errors.Join(err, wire.Unmarshal(it.Meta, &meta)))
			stored[it.ID] = meta["v"]
		}
		for _, w := range writers {
			w.verify(t, stored)
			writes += w.writes
		}
		if round == *kills {
			t.Logf("%d kills, %d batches sent, %d items", round, writes, len(stored))
			s.check(process.Process.Signal(syscall.SIGTERM))
			s.check(process.Wait())
			return
		}
		var group sync.WaitGroup
		for _, w := range writers {
			s.check(w.write(t, c))
			group.Go(func() {
				err := w.write(t, c)
				for ; err == nil; err = w.write(t, c) {
				}
				if _, refused := errors.AsType[*client.Error](err); refused {
					t.Error(err)
				}
			})
		}
		time.Sleep(rand.N(200 * time.Millisecond))
		s.check(process.Process.Kill())
		_ = process.Wait()
		group.Wait()
	}
}

func TestTokensAreMadeAndRevokedWhileTheServerRuns(t *testing.T) {
	s := newShell(t)
	s.picture("photos/a.png", 1)
	s.run("index photos --root photos", 0)
	_, address := s.serve()
	server := " --server " + address
	s.run("info", 1, server)
	s.run("info"+server, 0, "1 item")

	token := strings.TrimSpace(s.run("token --can search -c image --name shop", 0))
	s.run("info"+server, 1, "needs a valid token")
	s.run("search photos/a.png --json"+server+" --token "+token, 0, `"id":"a.png","distance":0,`)
	s.run("remove a.png"+server+" --token "+token, 1, "can write")
	files, _ := filepath.Glob(filepath.Join(os.Getenv("SEMBLANCE_DATA"), "tokens", "*"))
	if data, _ := os.ReadFile(files[0]); strings.Contains(files[0]+string(data), token[4:]) {
		t.Error("the token is stored")
	}
	id, _, _ := strings.Cut(s.run("token list", 0, "search in image\tshop"), "\t")
	s.run("token revoke "+id, 0)
	s.run("token revoke "+id, 1, "not found")
	s.run("info"+server+" --token "+token, 1, "needs a valid token")
	s.run("info"+server, 1, "needs a valid token")
	s.run("token --json", 0, `"can":["match"]`)
	s.run("token --collection=", 1, "empty")
}

func TestServeRefusesSettingsThatWouldExposeIt(t *testing.T) {
	s := newShell(t)
	for _, flags := range []string{"--listen :0", "--behind-proxy", "--allow-origin *"} {
		s.run("serve "+flags, 1, "semblance token")
	}
	s.run("serve --allow-origin shop.example", 1, "https://shop.example")
}

// token makes a token in the store that the server has.
func (s shell) token(can string) string {
	return strings.TrimSpace(s.run("token --can "+can+" --data "+os.Getenv("SEMBLANCE_DATA"), 0))
}

// watched starts a server, behind a proxy that fails the test if a request names the working folder.
func (s shell) watched() {
	_, address := s.serve()
	target, _ := url.Parse(address)
	here, _ := os.Getwd()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if line, _ := url.QueryUnescape(r.RequestURI); strings.Contains(line+string(body), filepath.Dir(here)[1:]) {
			s.Errorf("a path was sent: %s %.200q", line, body)
		}
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		relay := httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
		relay.ServeHTTP(w, r)
	}))
	s.Cleanup(proxy.Close)
	s.Setenv("SEMBLANCE_SERVER", proxy.URL)
}

func TestIndexingToAServerSendsNoPathAndKeepsFoldersApart(t *testing.T) {
	s := newShell(t)
	s.watched()
	for name, seed := range map[string]uint64{
		"x/photos/a.png": 1, "x/photos/sub/b.png": 2, "x/photos/c.png": 3,
		"y/photos/a.png": 4, "y/photos/d.png": 5, "z/e.png": 6,
	} {
		s.picture(name, seed)
	}
	s.run("index x/photos y/photos", 1, `"photos/a.png" exists already`, "indexed 4 items")
	s.run("index y/photos", 1, `"photos/a.png" exists already`, "indexed 0 items", "1 unchanged, 0 removed")
	s.run("search x/photos/a.png --json", 0, `"results":[{"id":"photos/a.png","distance":0,`)

	s.picture("x/photos/a.png", 9)
	s.check(os.Remove("x/photos/c.png"))
	s.run("index x/photos", 0, "indexed 1 item", "1 unchanged, 1 removed")
	s.check(os.Rename("x", "moved"))
	s.run("index moved/photos", 0, "indexed 2 items")

	here, _ := os.Getwd()
	s.write("z.jsonl", strings.Replace(s.run("extract z", 0), `"id":"`, `"id":"`+here+"/", 1))
	s.run("import z.jsonl", 1, "never sent")
	s.run("index z.jsonl", 0, "indexed 1 item")
	s.run("remove z/e.png "+filepath.Join(here, "moved/photos/sub"), 0, "removed 2 items")

	s.Setenv("SEMBLANCE_TOKEN", s.token("add"))
	s.run("index moved/photos", 0)
	s.run("index y/photos", 1, `"photos/a.png": exists already`)
	s.Setenv("SEMBLANCE_TOKEN", s.token("search"))
	s.run("search moved/photos/a.png --json", 0, `"results":[{"id":"photos/a.png","distance":0,`, `"items":3`)
}
