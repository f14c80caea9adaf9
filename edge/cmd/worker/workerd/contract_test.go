//go:build workerd

package workerd_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/cmd/worker/workerd"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
)

const admin = "an-administrator's-token-for-tests"

// worker is a running Worker, whose memories can grow no further than Cloudflare lets them.
type worker struct {
	contract.Server
	*client.Client
	process *workerd.Server
	options workerd.Options
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const adminSecret = "TOKEN_ADMIN=" + admin + " admin"

func start(t *testing.T, variables ...string) *worker {
	return startWithin(t, 120e6, append(variables, adminSecret)...)
}

func startWithin(t *testing.T, memory int, variables ...string) *worker {
	w := &worker{options: workerd.Options{Folder: t.TempDir(), Variables: variables, MemoryLimit: memory}}
	w.start(t)
	return w
}

func (w *worker) start(t *testing.T) {
	process := must(workerd.Start(w.options))
	t.Cleanup(func() {
		process.Kill()
		if t.Failed() {
			log := process.Log()
			t.Log(log[max(0, len(log)-2000):])
		}
	})
	w.process = process
	w.Server = contract.Server{T: t, URL: process.URL, Token: admin}
	w.Client = must(client.New(process.URL, admin))
	w.Retries = 0
}

func (w *worker) restart() {
	w.process.Kill()
	w.start(w.T)
}

// withShards creates collections of so many shards.
type withShards struct {
	*worker
	shards int
}

func (w withShards) Create(
	ctx context.Context,
	name string,
	p profile.Profile,
	_ ...store.Layout,
) (store.Collection, bool, error) {
	return w.Client.Create(ctx, name, p, store.Layout{Shards: w.shards})
}

func TestContract(t *testing.T) {
	t.Parallel()
	for _, shards := range []int{1, 4} {
		t.Run(fmt.Sprint(shards, " shards"), func(t *testing.T) {
			t.Parallel()
			w := start(t, fmt.Sprint("SHARDS=", shards))
			w.Expect("PUT /v1/collections/usual", `{"profile":"image"}`, 201, fmt.Sprintf(`"shards":%d`, shards))
			contract.HTTP(t, w.URL, admin)
		})
	}
}
