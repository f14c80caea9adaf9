package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// peer calls a function of peers.py, and reads what it returns.
func (b *bench) peer(function string, arguments map[string]any, result any) error {
	python := exec.Command(b.Python, "bench/speed/peers.py", function)
	// A fixed OpenBLAS core type would slow the peers down.
	python.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	python.Env = append(python.Env, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	python.Stdin, python.Stderr = bytes.NewReader(must(json.Marshal(arguments))), os.Stderr
	output, err := python.Output()
	if err != nil {
		return fmt.Errorf("peers.py %s: %w", function, err)
	}
	return json.Unmarshal(output, result)
}

// table is Markdown.
type table struct{ strings.Builder }

func newTable(headings ...any) *table {
	t := new(table)
	t.row(headings...)
	t.WriteString(strings.Repeat("|---", len(headings)) + "|\n")
	return t
}

func (t *table) row(cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(t, "| %v ", cell)
	}
	t.WriteString("|\n")
}

// digits writes three significant digits, and no exponent.
func digits(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

func duration(seconds float64) string {
	switch {
	case seconds < 1e-3:
		return digits(seconds*1e6) + " µs"
	case seconds < 1:
		return digits(seconds*1e3) + " ms"
	}
	return digits(seconds) + " s"
}

func ratio(theirs, ours float64) string { return "**" + digits(theirs/ours) + "×**" }

// publish prints a table, and puts it between its markers in the page.
func (b *bench) publish(name string, t *table) error {
	fmt.Printf("\n%s\n%s", name, t.String())
	page, err := os.ReadFile(b.Page)
	if err != nil {
		return err
	}
	open := "<!-- " + name + " -->\n"
	old := regexp.MustCompile("(?s)" + open + ".*?<!-- end -->")
	return os.WriteFile(b.Page, old.ReplaceAllLiteral(page, []byte(open+t.String()+"<!-- end -->")), 0o644)
}

// plot draws seconds against sizes, a line for each series, beside the page.
func (b *bench) plot(name, axis string, sizes []int, series map[string][]float64) error {
	path := filepath.Join(filepath.Dir(b.Page), "performance-"+name+".svg")
	return b.peer("plot", map[string]any{"path": path, "axis": axis, "sizes": sizes, "series": series}, new(any))
}
