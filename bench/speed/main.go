// Command speed times Semblance beside its peers in one run, one thread each, and writes the
// tables and plots of docs/measurements/speed.md. `make bench` installs the peers and runs it.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/bench/internal/report"
)

type bench struct {
	Sections []string `arg:"" optional:"" help:"Of sqfd, emd, extract, search and filters. Default: all that can be run."`
	Photos   string   `help:"A folder of JPEG photos, for extract and search."`
	Items    int      `default:"1000000" help:"The size of the largest collection."`
	Python   string   `default:".cache/peers/bin/python" help:"A Python with OpenCV, POT, FAISS and matplotlib."`
	Cache    string   `default:".cache/bench"`
	Binary   string   `default:"bin/semblance"`
	Page     string   `default:"docs/measurements/speed.md"`
}

func main() {
	ctx := kong.Parse(new(bench))
	ctx.FatalIfErrorf(ctx.Run())
}

func (b *bench) Run() error {
	if err := os.MkdirAll(b.Cache, 0o755); err != nil {
		return err
	}
	sections := map[string]func() error{
		"sqfd": b.sqfd, "emd": b.emd, "extract": b.extract, "search": b.search, "filters": b.filters,
		"kernels": printKernels,
	}
	if b.Sections == nil {
		b.Sections = []string{"sqfd", "emd"}
		if b.Photos == "" {
			fmt.Fprintln(os.Stderr, "Give PHOTOS=folder to time extraction and search too.")
		} else {
			b.Sections = append(b.Sections, "extract", "search", "filters")
		}
	}
	for _, name := range b.Sections {
		if sections[name] == nil {
			return fmt.Errorf("there is no section %q", name)
		}
		if err := sections[name](); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// each returns the seconds that one call takes: the median of five passes over n calls.
func each(n int, do func(i int)) float64 {
	passes := make([]float64, 5)
	for pass := range passes {
		began := time.Now()
		for i := range n {
			do(i)
		}
		passes[pass] = time.Since(began).Seconds() / float64(n)
	}
	return report.Median(passes)
}
