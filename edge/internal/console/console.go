// Package console is where a command prints: results on standard output, and notes, errors and
// progress on standard error.
package console

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"unicode"

	"github.com/semblance/semblance/edge/wire"
)

// Console is not safe for concurrent use.
type Console struct {
	In       io.Reader
	Out      *bufio.Writer
	Messages io.Writer
	// JSON says that results are printed as JSON, one value a line.
	JSON bool

	failures []string
}

// Note writes a line to standard error.
func (c *Console) Note(format string, args ...any) {
	fmt.Fprintln(c.Messages, Printable(fmt.Sprintf(format, args...)))
}

// Fail reports an error that makes the exit status 1. The command may go on.
func (c *Console) Fail(err error) {
	c.failures = append(c.failures, err.Error())
	for line := range strings.Lines(err.Error()) {
		c.Note("semblance: %s", strings.TrimSuffix(line, "\n"))
	}
}

// Failures returns the text of each error that has been reported.
func (c *Console) Failures() []string { return c.failures }

// Print writes a value as JSON if that was asked for, and otherwise the text.
func (c *Console) Print(value any, format string, args ...any) error {
	if c.JSON {
		return wire.WriteLine(c.Out, value)
	}
	_, err := fmt.Fprintf(c.Out, format, args...)
	return err
}

// Printable escapes control characters, so that a name cannot drive the terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strings.Trim(strconv.Quote(text), `"`)
	}
	return text
}

// Plural gives "1 item" or "2 items".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// InFile names the file of an error once, whether or not the system's error did.
func InFile(path string, err error) error {
	if system, ok := errors.AsType[*fs.PathError](err); ok && system.Error() == err.Error() {
		err = system.Err
	}
	return fmt.Errorf("%s: %w", Printable(path), err)
}
