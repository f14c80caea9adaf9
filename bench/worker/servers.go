//go:build unix

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/serve"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/cmd/worker/workerd"
)

const token = "a-token-for-the-benchmark-only"

// connect returns a client that counts no request as answered by sending it again.
func connect(url string) *client.Client {
	c := must.Get(client.New(url, token))
	c.Retries = 0
	return c
}

func startNative(folder string) (c *client.Client, stop func()) {
	server := must.Get(serve.Start(*binary, "--log-level=error", "--data="+filepath.Join(folder, "native")))
	return connect(server.URL), server.Stop
}

type worker struct {
	*client.Client
	server  *workerd.Server
	options workerd.Options
}

func startWorker(folder string) *worker {
	free := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	must.Do(free.Close())
	w := &worker{options: workerd.Options{
		Folder:        folder,
		Variables:     []string{"TOKEN_BENCH=" + token + " admin"},
		InspectorPort: free.Addr().(*net.TCPAddr).Port,
	}}
	w.start()
	return w
}

func (w *worker) start() {
	w.server = must.Get(workerd.Start(w.options))
	w.Client = connect(w.server.URL)
}

func (w *worker) stop()    { w.server.Kill() }
func (w *worker) restart() { w.stop(); w.start() }

// gauge returns a metric of a collection's first shard, or with no collection, of all.
func (w *worker) gauge(name, collection string) int {
	request := must.Get(http.NewRequest(http.MethodGet, w.server.URL+"/metrics", nil))
	request.Header.Set("Authorization", "Bearer "+token)
	response := must.Get(w.HTTP.Do(request)) //nolint:bodyclose // it is, below
	defer response.Body.Close()
	if collection != "" {
		name += fmt.Sprintf(`{collection=%q,shard="0"}`, collection)
	}
	line := regexp.MustCompile(regexp.QuoteMeta("semblance_shard_"+name) + ` (\d+)`)
	found := line.FindSubmatch(must.Get(io.ReadAll(response.Body)))
	return must.Get(strconv.Atoi(string(found[1])))
}

// heapUsage asks V8's inspector, by Node's WebSocket, before and after a collection.
const heapUsage = `
const socket = new WebSocket(process.argv[1], { headers: { Origin: "http://localhost" } });
const steps = ["Runtime.getHeapUsage", "HeapProfiler.takeHeapSnapshot", "Runtime.getHeapUsage"];
let asked = 0;
const ask = () => (steps[asked] ? socket.send(JSON.stringify({ method: steps[asked], id: ++asked })) : process.exit());
socket.onopen = ask;
socket.onmessage = ({ data }) => {
  const { id, result } = JSON.parse(data);
  if (result?.usedSize) console.log(String(result.usedSize + result.embedderHeapUsedSize + result.backingStorageSize));
  if (id === asked) ask();
};
setTimeout(() => process.exit(1), 30_000);`

// javaScript is the rest of the isolate's memory, with and without its garbage.
func (w *worker) javaScript() (all, live int) {
	inspector := fmt.Sprintf("ws://127.0.0.1:%d/ws", w.options.InspectorPort)
	output := must.Get(exec.Command("node", "-e", heapUsage, inspector).Output())
	must.Get(fmt.Sscan(string(output), &all, &live))
	return all, live
}
