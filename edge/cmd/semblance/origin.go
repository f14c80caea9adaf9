package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// A server is never told a file's path. It keeps an origin instead: a hash of the machine's
// name and the path, then a hash of the file's size and time. That is enough to tell, on a
// later run, whose an item is and whether its file has changed.

var hostname = sync.OnceValue(func() string {
	name, _ := os.Hostname() // with no name, the path alone must do
	return name
})

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return fmt.Sprintf("%x", sum[:12])
}

// remoteSource is the Source that a server keeps for a path. info may be nil.
func remoteSource(path string, info fs.FileInfo) signature.Source {
	origin := digest(hostname(), path)
	if info != nil {
		origin += " " + digest(info.Size(), info.ModTime().UnixNano())
	}
	return signature.Source{Origin: origin}
}

func cameFrom(source signature.Source, path string) bool {
	return strings.HasPrefix(source.Origin, remoteSource(path, nil).Origin)
}

// belowNamed names a file by its path from the folder that was named for it, that folder's
// own name included. A file that was named by itself keeps the name of its folder.
func belowNamed(paths []string) func(file) (string, error) {
	named := map[string]bool{}
	for _, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil {
			named[absolute] = true
		}
	}
	return func(f file) (string, error) {
		top := filepath.Dir(f.absolute)
		for dir := range foldersFrom(top) {
			if named[dir] {
				top = dir
			}
		}
		below, err := filepath.Rel(filepath.Dir(top), f.absolute)
		return textOf(filepath.ToSlash(below)), err
	}
}

// foldersFrom yields a path and each folder above it.
func foldersFrom(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at, last := path, ""; at != last && yield(at); {
			at, last = filepath.Dir(at), at
		}
	}
}

// listed yields a collection's items, perhaps without their signatures. On a server, those
// that came from files at or below some paths on this machine get those files as Sources.
func listed(ctx context.Context, c store.Collection, paths []string) iter.Seq2[signature.Item, error] {
	remote, ok := c.(remoteCollection)
	if !ok {
		return c.After(ctx, "", store.Everything)
	}
	roots := map[string]bool{}
	for _, path := range paths {
		absolute, _ := filepath.Abs(path) // a path that fails matches nothing
		for dir := range foldersFrom(absolute) {
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				roots[dir] = true
			}
		}
	}
	return func(yield func(signature.Item, error) bool) {
		for it, err := range remote.List(ctx) {
			for root := range roots {
				// An item that was read from JSON has no size and time, and may have no file.
				if path := filepath.Join(root, it.ID); strings.Contains(it.Source.Origin, " ") && cameFrom(it.Source, path) {
					it.Source = signature.Source{Path: path}
					break
				}
			}
			if !yield(it, err) {
				return
			}
		}
	}
}
