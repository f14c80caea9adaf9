package input

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/media"
)

// Loader turns files into items, on all cores, in order.
type Loader struct {
	Console *console.Console
	Choose  choice.Chooser
	Name    Namer
	// Hash asks for the Content in the Source of each item of media.
	Hash bool
	// Storing refuses a still picture for a video profile, which takes one only as a query.
	Storing bool
	// Soundtracks has a sound profile take the videos in a folder too, and not only those that are named.
	Soundtracks bool
	// IsPicture, if set, says which animations are to be read as pictures, and not as videos.
	IsPicture func(File) bool
	// Region, if not nil, is the part of each picture to read. Other media in a folder is then passed over.
	Region *extract.Region
	// Progress, if not empty, labels a progress report.
	Progress string
	// Skipped counts the files that were passed over, as they are not of a kind that is wanted.
	Skipped int
}

// Loaded is an item and where it came from.
type Loaded struct {
	signature.Item
	File File
	// Line, such as ":2", follows the file's name in messages and IDs if the file holds many items.
	Line string
	// OwnID says that the item came from JSON with an ID, and was not named after its file.
	OwnID bool

	err error
}

// Label names the item's file, and line, for messages.
func (it Loaded) Label() string { return it.File.Path + it.Line }

// ErrSkipped passes a file over quietly.
var ErrSkipped = errors.New("skipped")

// IsItemsFault reports whether an error is due to one item, so that the others may go on.
func IsItemsFault(err error) bool {
	return errors.Is(err, signature.ErrInvalid) || errors.Is(err, collection.ErrNotFound) ||
		errors.Is(err, collection.ErrExists) || errors.Is(err, ErrSkipped)
}

// task makes one item, with its goroutine's extractor.
type task func(*media.Extractor) Loaded

type job struct {
	task       task
	fileNumber int
	done       chan Loaded
}

// Load passes each item at or below some paths to use. A bad file or line, or an error from use
// that is the item's own fault, is reported, and the rest goes on.
func (l *Loader) Load(ctx context.Context, paths []string, use func(Loaded) error) error {
	files, skipped := Walk(ctx, l.Console, paths)
	l.Skipped += skipped
	return l.LoadFiles(ctx, files, use)
}

// LoadFiles is [Loader.Load] for files that have been listed.
func (l *Loader) LoadFiles(ctx context.Context, files []File, use func(Loaded) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	progress := l.Console.Progress(l.Progress, len(files))
	defer progress.Clear()

	for j := range l.start(ctx, files, &running) {
		it := <-j.done
		if err := ctx.Err(); err != nil {
			return err
		}
		progress.Set(j.fileNumber)
		err := it.err
		if err == nil {
			err = use(it)
			if err != nil && !IsItemsFault(err) {
				return err
			}
		}
		if errors.Is(err, ErrSkipped) {
			l.Skipped++
		} else if err != nil {
			progress.Clear()
			l.Console.Fail(console.InFile(it.Label(), err))
		}
	}
	return ctx.Err()
}

// start sets the workers going, and returns their jobs in the order of the files.
func (l *Loader) start(ctx context.Context, files []File, running *sync.WaitGroup) <-chan job {
	workers := runtime.GOMAXPROCS(0)
	waiting := make(chan job)
	inOrder := make(chan job, 16*workers)
	for range workers {
		running.Go(func() {
			var extractor media.Extractor
			for j := range waiting {
				j.done <- j.task(&extractor)
			}
		})
	}
	running.Go(func() {
		defer close(waiting)
		defer close(inOrder)
		for number, f := range files {
			for t := range l.tasks(ctx, f) {
				j := job{task: t, fileNumber: number, done: make(chan Loaded, 1)}
				select {
				case inOrder <- j:
					waiting <- j
				case <-ctx.Done():
					return
				}
			}
		}
	})
	return inOrder
}
