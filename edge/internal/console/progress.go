package console

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Progress shows how far a job has come: as a bar on a terminal, and in a log as a line now and
// then. It ignores errors, since a report that fails harms nothing.
type Progress struct{ bar *progressbar.ProgressBar }

// Progress starts a report on a job of some steps. With no label it shows nothing.
func (c *Console) Progress(label string, steps int) Progress {
	options := []progressbar.Option{
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(),
		progressbar.OptionSetVisibility(label != ""),
	}
	if out, ok := c.Messages.(*os.File); ok && term.IsTerminal(int(out.Fd())) {
		options = append(options, progressbar.OptionSetWriter(out), progressbar.OptionThrottle(100*time.Millisecond))
	} else {
		options = append(options,
			progressbar.OptionSetWriter(&logLines{out: c.Messages, last: time.Now()}),
			progressbar.OptionThrottle(time.Second),
			progressbar.OptionSetWidth(10))
	}
	return Progress{progressbar.NewOptions(max(steps, 1), options...)}
}

// Set says how many steps are done.
func (p Progress) Set(done int) { _ = p.bar.Set(done) }

// Clear takes the bar off the terminal's line.
func (p Progress) Clear() { _ = p.bar.Clear() }

// logLines passes on one drawing of a progress bar every few seconds, as a line.
type logLines struct {
	out  io.Writer
	last time.Time
}

func (w *logLines) Write(drawing []byte) (int, error) {
	line := bytes.TrimSpace(drawing)
	if len(line) > 0 && time.Since(w.last) > 5*time.Second {
		w.last = time.Now()
		fmt.Fprintf(w.out, "%s\n", line)
	}
	return len(drawing), nil
}
