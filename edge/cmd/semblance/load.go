package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
)

// chooser returns the profile to extract a kind of media with. It may be called from
// several goroutines.
type chooser func(profile.Media) (profile.Profile, error)

func only(p profile.Profile) chooser {
	return func(profile.Media) (profile.Profile, error) { return p, nil }
}

// loader turns files into items, on all cores, in order.
type loader struct {
	*console
	choose chooser
	// name gives a file's ID. It is the absolute path unless set.
	name func(file) (string, error)
	// current, if set, says that a media file need not be read.
	current func(f file, id string) bool
	// progress, if not empty, labels a progress report.
	progress           string
	skipped, unchanged int
}

// loaded is an item and where it came from.
type loaded struct {
	signature.Item
	file  file
	label string // the file, and line, for messages
	err   error
}

var (
	errSkipped   = errors.New("skipped")
	errUnchanged = errors.New("unchanged")
)

// job makes one item. Jobs run at once, and are collected in order.
type job struct {
	do     task
	number int // of its file
	done   chan loaded
}

// load passes each item of the paths to use. A bad file or line, or an error from use
// that is the item's own fault, is reported, and the rest goes on.
func (l *loader) load(paths []string, use func(loaded) error) error {
	files, skipped := l.walk(paths)
	l.skipped += skipped
	ctx, cancel := context.WithCancel(l.Context)
	workers := runtime.GOMAXPROCS(0)
	todo, order := make(chan job), make(chan job, 16*workers)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	for range workers {
		group.Go(func() {
			var e media.Extractor
			for j := range todo {
				j.done <- j.do(&e)
			}
		})
	}
	group.Go(func() {
		defer close(todo)
		defer close(order)
		for number, f := range files {
			for do := range l.jobs(ctx, f) {
				j := job{do, number, make(chan loaded, 1)}
				select {
				case order <- j:
					todo <- j
				case <-ctx.Done():
					return
				}
			}
		}
	})
	bar := l.newBar(len(files))
	defer func() { _ = bar.Clear() }() // a progress report that fails harms nothing
	for j := range order {
		item := <-j.done
		if err := l.Err(); err != nil {
			return err
		}
		if _ = bar.Set(j.number); item.err == nil {
			if item.err = use(item); item.err != nil && !isItemsFault(item.err) {
				return item.err
			}
		}
		switch {
		case errors.Is(item.err, errSkipped):
			l.skipped++
		case errors.Is(item.err, errUnchanged):
			l.unchanged++
		case item.err != nil:
			_ = bar.Clear()
			l.fail(problem(item.label, item.err))
		}
	}
	return l.Err()
}

func isItemsFault(err error) bool {
	return errors.Is(err, signature.ErrInvalid) || errors.Is(err, collection.ErrNotFound) || errors.Is(err, collection.ErrExists) || errors.Is(err, errSkipped)
}

// newBar reports progress: as a bar on a terminal, and in a log as a line now and then.
func (l *loader) newBar(files int) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetDescription(l.progress), progressbar.OptionShowCount(), progressbar.OptionSetVisibility(l.progress != ""),
	}
	if out, ok := l.messages.(*os.File); ok && term.IsTerminal(int(out.Fd())) {
		options = append(options, progressbar.OptionSetWriter(out), progressbar.OptionThrottle(100*time.Millisecond))
	} else {
		options = append(options, progressbar.OptionSetWriter(&logLines{l.messages, time.Now()}), progressbar.OptionThrottle(time.Second), progressbar.OptionSetWidth(10))
	}
	return progressbar.NewOptions(max(files, 1), options...)
}

// logLines passes on one drawing of a progress bar every few seconds, as a line.
type logLines struct {
	out  io.Writer
	last time.Time
}

func (w *logLines) Write(p []byte) (int, error) {
	if line := bytes.TrimSpace(p); len(line) > 0 && time.Since(w.last) > 5*time.Second {
		w.last = time.Now()
		fmt.Fprintf(w.out, "%s\n", line)
	}
	return len(p), nil
}

func (l *loader) id(f file) (string, error) {
	if l.name != nil {
		return l.name(f)
	}
	return textOf(f.absolute), nil
}

// textOf spells the bytes of a name that are not UTF-8 as \xNN, so that names stay distinct.
func textOf(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
