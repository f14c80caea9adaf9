// Package report writes the benchmarks' figures as Markdown, and into the docs.
package report

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Table is Markdown.
type Table struct{ strings.Builder }

// NewTable starts a table.
func NewTable(headings ...any) *Table {
	t := new(Table)
	t.Row(headings...)
	t.WriteString(strings.Repeat("|---", len(headings)) + "|\n")
	return t
}

// Row adds a row.
func (t *Table) Row(cells ...any) {
	for _, cell := range cells {
		fmt.Fprintf(t, "| %v ", cell)
	}
	t.WriteString("|\n")
}

// Publish prints the table, and puts it in a page between <!-- name --> and <!-- end -->.
func (t *Table) Publish(page, name string) error {
	fmt.Printf("\n%s\n%s", name, t.String())
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	open := "<!-- " + name + " -->\n"
	old := regexp.MustCompile("(?s)" + open + ".*?<!-- end -->")
	return os.WriteFile(page, old.ReplaceAllLiteral(text, []byte(open+t.String()+"<!-- end -->")), 0o644)
}

// Quantile returns the value that a share q of the values are below.
func Quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}

// Median returns the middle value.
func Median(values []float64) float64 { return Quantile(values, 0.5) }

// Seconds returns how long a call takes.
func Seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

// Digits writes three significant digits, and no exponent.
func Digits(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// Duration writes seconds in a fitting unit.
func Duration(seconds float64) string {
	switch {
	case seconds < 1e-3:
		return Digits(seconds*1e6) + " µs"
	case seconds < 1:
		return Digits(seconds*1e3) + " ms"
	}
	return Digits(seconds) + " s"
}

// Ratio writes how many times as long theirs takes.
func Ratio(theirs, ours float64) string { return "**" + Digits(theirs/ours) + "×**" }
