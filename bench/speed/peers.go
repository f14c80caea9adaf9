package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semblance/semblance/bench/internal/must"
)

// peer calls a function of peers.py, and reads what it returns.
func (b *bench) peer(function string, arguments map[string]any, result any) error {
	python := exec.Command(b.Python, "bench/speed/peers.py", function)
	// A fixed OpenBLAS core type would slow the peers down.
	python.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	python.Env = append(python.Env, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	python.Stdin = bytes.NewReader(must.Get(json.Marshal(arguments)))
	python.Stderr = os.Stderr
	output, err := python.Output()
	if err != nil {
		return fmt.Errorf("peers.py %s: %w", function, err)
	}
	return json.Unmarshal(output, result)
}

// plot draws seconds against sizes, a line for each series, beside the page.
func (b *bench) plot(name, axis string, sizes []int, series map[string][]float64) error {
	path := filepath.Join(filepath.Dir(b.Page), "performance-"+name+".svg")
	return b.peer("plot", map[string]any{"path": path, "axis": axis, "sizes": sizes, "series": series}, new(any))
}
