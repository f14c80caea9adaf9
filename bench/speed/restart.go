package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/bench/internal/serve"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

// restart starts the real server on a filled store, and watches its memory while it answers.
func (b *bench) restart(dir string, items int, loadingSeconds float64, queries []signature.Item) error {
	queryFile := filepath.Join(b.Cache, "query.json")
	var text bytes.Buffer
	must.Do(wire.WriteItem(&text, queries[0], false))
	must.Do(os.WriteFile(queryFile, text.Bytes(), 0o644))
	oneOff := each(1, func(int) { must.Do(exec.Command(b.Binary, "search", queryFile, "--data", dir).Run()) })

	began := time.Now()
	server, err := serve.Start(b.Binary, "--data", dir)
	if err != nil {
		return err
	}
	defer server.Stop()
	searchOverHTTP(server.URL, queries[0])
	ready := time.Since(began)
	var seconds []float64
	for i := 0; time.Since(began) < ready+15*time.Second; i++ {
		seconds = append(seconds, report.Seconds(func() { searchOverHTTP(server.URL, queries[i%len(queries)]) }))
	}

	eachItem := func(size int64) string { return report.Digits(float64(size)/float64(items)) + " bytes" }
	t := report.NewTable("Items", "Durable load, with training", "One `semblance search`", "Restart to first answer",
		"Memory an item", "Disk an item", "Median search over HTTP")
	t.Row(
		items,
		report.Digits(float64(items)/loadingSeconds)+" a second",
		report.Duration(oneOff),
		report.Duration(ready.Seconds()),
		eachItem(anonymousBytes(server.Process)),
		eachItem(must.Get(os.Stat(filepath.Join(dir, bolt.FileName))).Size()),
		report.Duration(report.Median(seconds[len(seconds)/2:])),
	)
	return t.Publish(b.Page, "store")
}

func searchOverHTTP(url string, query signature.Item) {
	body := bytes.NewReader(signature.AppendItem(nil, query))
	response, err := http.Post(url+"/v1/collections/image/search", "application/octet-stream", body)
	must.Do(err)
	defer response.Body.Close()
	answer := must.Get(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		panic(string(answer))
	}
}

// anonymousBytes is a process's resident memory without its mapped files, on Linux.
func anonymousBytes(p *os.Process) int64 {
	status := must.Get(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid)))
	kilobytes := regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)[1]
	return 1024 * must.Get(strconv.ParseInt(string(kilobytes), 10, 64))
}
