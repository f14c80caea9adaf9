package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/wire"
)

// tasks yields one task for a media file, and one for each value of a JSON file.
func (l *Loader) tasks(ctx context.Context, f File) iter.Seq[task] {
	if IsJSON(f.Path) {
		return l.jsonTasks(f)
	}
	return slices.Values([]task{func(e *media.Extractor) Loaded {
		it, err := l.readMedia(ctx, e, f)
		return Loaded{Item: it, File: f, err: err}
	}})
}

func failure(f File, line string, err error) task {
	return func(*media.Extractor) Loaded { return Loaded{File: f, Line: line, err: err} }
}

func (l *Loader) readMedia(ctx context.Context, e *media.Extractor, f File) (it signature.Item, err error) {
	found, err := media.Identify(ctx, f.Path)
	if errors.Is(err, media.ErrNotMedia) && !f.Named {
		return it, ErrSkipped
	}
	if err != nil {
		return it, err
	}
	id, err := l.Name(f)
	if err != nil {
		return it, err
	}
	p, err := l.profileFor(f, found)
	if err != nil {
		return it, err
	}
	if err := l.checkKind(f, found, p); err != nil {
		return it, err
	}
	source := media.SourceOf(f.Absolute, f.Info)
	if l.Hash {
		source.Content, err = Content(f.Path)
		if err != nil {
			return it, err
		}
	}
	switch {
	case l.Region == nil:
		it, err = e.Item(ctx, found, p)
	case p.Media() != profile.Image && !f.Named:
		return it, ErrSkipped
	default:
		it, err = e.Region(ctx, found, p, *l.Region)
	}
	if errors.Is(err, media.ErrNoSound) && !f.Named {
		return it, ErrSkipped
	}
	it.ID = id
	it.Source = source
	return it, err
}

// profileFor returns the profile for a file's kind. If that has no collection, then an animation
// is tried as a picture, and a still that was named as a moment of a video.
func (l *Loader) profileFor(f File, found media.File) (profile.Profile, error) {
	animated := found.Kind == profile.Video && found.Is(profile.Image)
	if animated && l.IsPicture != nil && l.IsPicture(f) {
		return l.Choose(profile.Image)
	}
	p, err := l.Choose(found.Kind)
	if !errors.Is(err, collection.ErrNotFound) && !errors.Is(err, client.ErrDenied) {
		return p, err
	}
	otherKind := profile.Image
	if found.Kind == profile.Image && f.Named {
		otherKind = profile.Video
	} else if !animated {
		return p, err
	}
	if other, otherErr := l.Choose(otherKind); otherErr == nil {
		return other, nil
	}
	return p, err
}

// checkKind passes over the files in a folder that a profile is not for, and refuses those that were named.
func (l *Loader) checkKind(f File, found media.File, p profile.Profile) error {
	switch {
	case found.Is(p.Media()):
		return nil
	case l.Soundtracks && p.Media() == profile.Audio && found.Serves(profile.Audio):
		return nil
	case !f.Named:
		return ErrSkipped
	case found.Serves(p.Media()) && (!l.Storing || found.Kind != profile.Image):
		return nil
	}
	return fmt.Errorf("it is %s, which profile %q is not for", found.Kind, p.Name)
}

// Content returns a quick hash of a file's bytes, by which it is known again after a move.
func Content(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxhash.New()
	_, err = io.Copy(hash, file)
	return strconv.FormatUint(hash.Sum64(), 16), err
}

// SplitJSON yields the values of a file: those of a .json file however they are laid out, and
// otherwise one a line.
func SplitJSON(path string, r io.Reader) iter.Seq2[wire.Line, error] {
	if isWholeJSON(path) {
		return wire.Values(r)
	}
	return wire.Lines(r)
}

func isWholeJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// holdsItems tells a file of items from the other JSON that a folder may hold.
var holdsItems = regexp.MustCompile(`"(points|vectors)"\s*:\s*\[\s*\[|"profile"\s*:\s*"[^"]*"\s*,\s*"fingerprint"`)

func (l *Loader) jsonTasks(f File) iter.Seq[task] {
	return func(yield func(task) bool) {
		in := l.Console.In
		if f.Path != Standard {
			opened, err := os.Open(f.Path)
			if err != nil {
				yield(failure(f, "", err))
				return
			}
			defer opened.Close()
			in = opened
		}
		empty := true
		for value, err := range SplitJSON(f.Path, in) {
			if empty && !f.Named && !holdsItems.Match(value.Text) {
				break
			}
			empty = false
			if !yield(l.jsonTask(f, value, err)) {
				return
			}
		}
		if empty && f.Named {
			yield(failure(f, "", errors.New("the file holds nothing")))
		} else if empty {
			yield(failure(f, "", ErrSkipped))
		}
	}
}

func (l *Loader) jsonTask(f File, value wire.Line, err error) task {
	line := fmt.Sprint(":", value.Number)
	if value.Number < 2 && isWholeJSON(f.Path) || value.Number < 1 {
		line = ""
	}
	if l.Region != nil {
		err = signature.Invalid("region", "needs a picture, and not its signature")
	}
	if err != nil {
		return failure(f, line, err)
	}
	text := bytes.Clone(value.Text)
	return func(e *media.Extractor) Loaded {
		it := Loaded{File: f, Line: line}
		it.Item, it.err = l.readJSON(e, text)
		it.OwnID = it.ID != ""
		if it.err == nil && !it.OwnID {
			it.ID, it.err = l.Name(f)
			it.ID += line
		}
		return it
	}
}

// readJSON parses an item, or makes one by clustering {"vectors":[[…]]}.
func (l *Loader) readJSON(e *media.Extractor, text []byte) (it signature.Item, err error) {
	var value struct {
		wire.Item
		Vectors []wire.Numbers `json:"vectors"`
	}
	if err := wire.Unmarshal(text, &value); err != nil {
		return it, err
	}
	if value.Vectors == nil {
		return value.Core()
	}
	p, err := l.Choose(profile.Custom)
	if err != nil {
		return it, err
	}
	it, err = e.Vectors(wire.Rows(value.Vectors), p)
	if err != nil {
		return it, err
	}
	it.ID = value.ID
	it.Meta = value.Meta
	return wire.Clean(it)
}
