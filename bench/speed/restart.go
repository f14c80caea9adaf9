package main

import (
	"bytes"
	"errors"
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
func (b *bench) restart(dir string, items int, loading time.Duration, queries []signature.Item) error {
	query := filepath.Join(b.Cache, "query.json")
	var text bytes.Buffer
	must.Do(errors.Join(wire.WriteItem(&text, queries[0], false), os.WriteFile(query, text.Bytes(), 0o644)))
	oneOff := each(1, func(int) { must.Do(exec.Command(b.Binary, "search", query, "--data", dir).Run()) })
	began := time.Now()
	server, err := serve.Start(b.Binary, "--data", dir)
	if err != nil {
		return err
	}
	defer server.Stop()
	search := func(i int) error {
		response, err := http.Post(server.URL+"/v1/collections/image/search", "application/octet-stream", bytes.NewReader(signature.AppendItem(nil, queries[i%len(queries)])))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if answer, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
			return errors.Join(err, errors.New(string(answer)))
		}
		return nil
	}
	err = search(0)
	ready := time.Since(began)
	var seconds []float64
	for i := 0; time.Since(began) < ready+15*time.Second && err == nil; i++ {
		asked := time.Now()
		err, seconds = search(i), append(seconds, 0)
		seconds[i] = time.Since(asked).Seconds()
	}
	if err != nil {
		return err
	}
	status := must.Get(os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid)))
	kilobytes := must.Get(strconv.ParseFloat(string(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)[1]), 64))
	t := report.NewTable("Items", "Durable load, with training", "One `semblance search`", "Restart to first answer", "Memory an item", "Disk an item", "Median search over HTTP")
	t.Row(items, report.Digits(float64(items)/loading.Seconds())+" a second", report.Duration(oneOff), report.Duration(ready.Seconds()), report.Digits(kilobytes*1024/float64(items))+" bytes",
		report.Digits(float64(must.Get(os.Stat(filepath.Join(dir, bolt.FileName))).Size())/float64(items))+" bytes", report.Duration(report.Quantile(seconds[len(seconds)/2:], 0.5)))
	return t.Publish(b.Page, "store")
}
