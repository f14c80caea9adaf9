package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/wire"
)

// task makes one item, with its goroutine's extractor.
type task func(*media.Extractor) loaded

func failure(label string, err error) task {
	return func(*media.Extractor) loaded { return loaded{label: label, err: err} }
}

func isJSON(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".json" || extension == ".jsonl" || extension == ".ndjson" || path == standardInput
}

// jobs yields one task for a media file, and one for each value of a JSON file.
func (l *loader) jobs(ctx context.Context, f file) iter.Seq[task] {
	if strings.EqualFold(filepath.Ext(f.path), ".json") {
		return l.jsonJobs(f, wire.Values, 2)
	} else if isJSON(f.path) {
		return l.jsonJobs(f, wire.Lines, 1)
	}
	return func(yield func(task) bool) {
		yield(func(e *media.Extractor) loaded {
			it, err := l.readMedia(ctx, e, f)
			return loaded{it, f, f.path, err}
		})
	}
}

func (l *loader) readMedia(ctx context.Context, e *media.Extractor, f file) (it signature.Item, err error) {
	id, idErr := l.id(f)
	if idErr == nil && l.current != nil && l.current(f, id) {
		return it, errUnchanged
	}
	found, err := media.Identify(ctx, f.path)
	if errors.Is(err, media.ErrNotMedia) && !f.named {
		return it, errSkipped
	} else if err := cmp.Or(err, idErr); err != nil {
		return it, err
	}
	kind := found.Kind
	p, err := l.choose(kind)
	if err != nil {
		return it, err
	}
	if soundtrack := kind == profile.Video && p.Media() == profile.Audio; p.Media() != kind && !f.named {
		return it, errSkipped
	} else if p.Media() != kind && !soundtrack {
		return it, fmt.Errorf("it is %s, which profile %q is not for", kind, p.Name)
	}
	it, err = e.Item(ctx, found, p)
	it.ID, it.Source = id, media.SourceOf(f.absolute, f.info)
	return it, err
}

// ourJSON tells a file of signatures from the other JSON that a folder may hold.
var ourJSON = regexp.MustCompile(`"(points|vectors)"\s*:\s*\[\s*\[`)

// jsonJobs numbers the values from firstNumbered on, in messages and in the IDs that they lack.
func (l *loader) jsonJobs(f file, split func(io.Reader) iter.Seq2[wire.Line, error], firstNumbered int) iter.Seq[task] {
	return func(yield func(task) bool) {
		in := l.in
		if f.path != standardInput {
			opened, err := os.Open(f.path)
			if err != nil {
				yield(failure(f.path, err))
				return
			}
			defer opened.Close()
			in = opened
		}
		empty := true
		for value, err := range split(in) {
			if empty && !f.named && !ourJSON.Match(value.Text) {
				break
			}
			suffix, text := "", bytes.Clone(value.Text)
			if empty = false; value.Number >= firstNumbered {
				suffix = fmt.Sprint(":", value.Number)
			}
			do := func(e *media.Extractor) loaded {
				it, err := l.readJSON(e, f, text, suffix)
				return loaded{it, f, f.path + suffix, err}
			}
			if err != nil {
				do = failure(f.path+suffix, err)
			}
			if !yield(do) {
				return
			}
		}
		if empty && f.named {
			yield(failure(f.path, errors.New("the file holds nothing")))
		} else if empty {
			yield(failure(f.path, errSkipped))
		}
	}
}

func (l *loader) readJSON(e *media.Extractor, f file, text []byte, suffix string) (it signature.Item, err error) {
	var value struct {
		wire.Item
		Vectors []wire.Numbers `json:"vectors"`
	}
	if err := wire.Unmarshal(text, &value); err != nil {
		return it, err
	}
	if value.ID == "" {
		if value.ID, err = l.id(f); err != nil {
			return it, err
		}
		value.ID += suffix
	}
	if value.Vectors == nil {
		return value.Core()
	}
	p, err := l.choose(profile.Custom)
	if err != nil {
		return it, err
	}
	var clustered signature.Item
	if clustered, err = e.Vectors(wire.Rows(value.Vectors), p); err != nil {
		return it, err
	}
	clustered.ID, clustered.Meta = value.ID, value.Meta
	return wire.Clean(clustered)
}
