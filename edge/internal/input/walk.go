// Package input turns the paths on a command line into items: it walks folders, names files, and
// reads media and JSON on all cores.
package input

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/semblance/semblance/edge/internal/console"
)

// Standard is the path that stands for standard input or output.
const Standard = "-"

// File is one input.
type File struct {
	// Path is as the user would know it, and Absolute is the same from the root.
	Path, Absolute string
	// Folder is the outermost of the named folders that hold the file, or else the file's own.
	Folder string
	Info   fs.FileInfo
	// Named says that it was on the command line, and not merely in a folder that was.
	Named bool
}

// IsJSON reports whether a path is read as JSON, and not as media.
func IsJSON(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".json" || extension == ".jsonl" || extension == ".ndjson" || path == Standard
}

// Upwards yields a path and each folder above it.
func Upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}

// Folders is a set of absolute paths.
type Folders map[string]bool

// FoldersAmong returns those of some paths that are folders.
func FoldersAmong(paths []string) Folders {
	folders := Folders{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			absolute, _ := filepath.Abs(path) // the walk reports any failure
			folders[absolute] = true
		}
	}
	return folders
}

// Outermost returns the highest of the folders that hold a file, or else the file's own.
func (folders Folders) Outermost(path string) string {
	outermost := filepath.Dir(path)
	for folder := range Upwards(outermost) {
		if folders[folder] {
			outermost = folder
		}
	}
	return outermost
}

type walker struct {
	console *console.Console
	named   Folders
	files   []File
	skipped int
	// seen holds folders by their real paths, which ends loops of links, and files by their own.
	seen map[string]bool
}

// Walk lists the files at and below some paths, once each, in order of name. It reports what it
// cannot list, and counts what it passes over.
func Walk(ctx context.Context, c *console.Console, paths []string) (files []File, skipped int) {
	w := walker{console: c, named: FoldersAmong(paths), seen: map[string]bool{}}
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		switch {
		case path == Standard:
			w.files = append(w.files, File{Path: path, Absolute: path, Folder: ".", Named: true})
		case err != nil:
			c.Fail(err)
		default:
			w.visit(ctx, File{Path: path, Absolute: absolute, Named: true})
		}
	}
	return w.files, w.skipped
}

func (w *walker) visit(ctx context.Context, f File) {
	info, err := os.Stat(f.Path)
	switch {
	case err != nil && f.Named:
		w.console.Fail(console.InFile(f.Path, err))
	case err != nil, w.seen[f.Absolute]:
		w.skipped++ // a link to nothing, or a repeat
	case info.IsDir():
		w.enter(ctx, f)
	case info.Mode().IsRegular():
		f.Info = info
		f.Folder = w.named.Outermost(f.Absolute)
		w.seen[f.Absolute] = true
		w.files = append(w.files, f)
	case f.Named:
		w.console.Fail(console.InFile(f.Path, errors.New("not a regular file; for JSON on standard input, use -")))
	default:
		w.skipped++
	}
}

func (w *walker) enter(ctx context.Context, folder File) {
	resolved, _ := filepath.EvalSymlinks(folder.Absolute) // Stat has just followed it
	if w.seen[resolved] || ctx.Err() != nil {
		w.skipped++
		return
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(folder.Path)
	if err != nil {
		w.console.Fail(console.InFile(folder.Path, err))
	}
	var links []File
	for _, entry := range entries {
		name := entry.Name()
		f := File{Path: filepath.Join(folder.Path, name), Absolute: filepath.Join(folder.Absolute, name)}
		switch {
		case strings.HasPrefix(name, "._"), strings.HasPrefix(name, ".") && entry.IsDir():
			w.skipped++ // macOS's side files, and folders such as .git and .Trash
		case entry.Type()&fs.ModeSymlink != 0:
			links = append(links, f)
		default:
			w.visit(ctx, f)
		}
	}
	// Links come last, so that a folder is known by its own name if it has one here.
	for _, link := range links {
		w.visit(ctx, link)
	}
}
