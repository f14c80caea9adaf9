package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// file is one input.
type file struct {
	// path is as the user would know it, and absolute is the same from the root.
	path, absolute string
	info           fs.FileInfo
	// named says that it was on the command line, and not merely in a folder that was.
	named bool
}

const standardInput = "-"

// walker lists files once each, in order of name.
type walker struct {
	*console
	files   []file
	skipped int
	// seen holds folders by their real paths, which ends loops of links, and files by their own.
	seen map[string]bool
}

func (c *console) walk(paths []string) (files []file, skipped int) {
	w := walker{console: c, seen: map[string]bool{}}
	for _, path := range paths {
		if absolute, err := filepath.Abs(path); path == standardInput {
			w.files = append(w.files, file{path: path, absolute: path, named: true})
		} else if err != nil {
			c.fail(err)
		} else {
			w.visit(file{path: path, absolute: absolute, named: true})
		}
	}
	return w.files, w.skipped
}

// problem names a file once, whether or not the system's error did.
func problem(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && e == err { //nolint:errorlint // only a bare one repeats the name
		err = e.Err
	}
	return fmt.Errorf("%s: %w", printable(path), err)
}

func (w *walker) visit(f file) {
	var err error
	switch f.info, err = os.Stat(f.path); {
	case err != nil && f.named:
		w.fail(problem(f.path, err))
	case err != nil, w.seen[f.absolute]:
		w.skipped++ // a link to nothing, or a repeat
	case f.info.IsDir():
		w.enter(f)
	case f.info.Mode().IsRegular():
		w.seen[f.absolute], w.files = true, append(w.files, f)
	case f.named:
		w.fail(problem(f.path, errors.New("not a regular file; for JSON on standard input, use -")))
	default:
		w.skipped++
	}
}

func (w *walker) enter(folder file) {
	resolved, _ := filepath.EvalSymlinks(folder.absolute) // Stat has just followed it
	if w.seen[resolved] || w.Err() != nil {
		w.skipped++
		return
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		w.fail(problem(folder.path, err))
	}
	// Links come last, so that a folder is known by its own name if it has one here.
	for _, links := range []bool{false, true} {
		for _, entry := range entries {
			if name := entry.Name(); (entry.Type()&fs.ModeSymlink != 0) != links {
				continue
			} else if strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".") && entry.IsDir() {
				w.skipped++ // macOS's side files, and folders such as .git and .Trash
			} else {
				w.visit(file{path: filepath.Join(folder.path, name), absolute: filepath.Join(folder.absolute, name)})
			}
		}
	}
}
