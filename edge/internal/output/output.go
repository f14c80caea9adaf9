// Package output writes the files that commands make. A file is replaced whole or not at all, keeps
// its mode, and is reached through any link. Only a file that the same command wrote is replaced.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/store/bolt"
)

// Kind is the output of one command.
type Kind struct {
	Command string
	// Wrote tells from a file's content whether the command wrote it.
	Wrote func(*bufio.Reader) bool
}

// File is a place that may be written.
type File struct {
	kind Kind
	path string
}

// Claim checks that a path may be written, so that a command can refuse before it does any work.
func (k Kind) Claim(path string, inputs ...string) (File, error) {
	f := File{kind: k, path: path}
	for _, source := range inputs {
		if input.IsSameFile(path, source) && !isStream(path) {
			return f, console.InFile(path, errors.New("it is an input, and would be lost; choose another output"))
		}
	}
	return f, f.check()
}

func (f File) check() error {
	if filepath.Base(f.path) == bolt.FileName {
		return console.InFile(f.path, errors.New("that is the name of a store; choose another output"))
	}
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return console.InFile(f.path, err)
	case isStream(f.path), info.Mode().IsRegular() && (info.Size() == 0 || f.kind.WroteFile(f.path)):
		return nil
	}
	const refusal = "it exists and was not written by semblance %s, so it is left alone; choose another name"
	return console.InFile(f.path, fmt.Errorf(refusal, f.kind.Command))
}

// WroteFile reports whether the command wrote the file at a path.
func (k Kind) WroteFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return k.Wrote(bufio.NewReader(file))
}

// Write makes the file from what write produces. If anything fails, any old file stays as it was.
func (f File) Write(write func(io.Writer) error) error {
	// A long job may have passed since the claim.
	if err := f.check(); err != nil {
		return err
	}
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriter(w)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	var err error
	if isStream(f.path) {
		err = appendTo(f.path, buffered)
	} else {
		err = replace(followLinks(f.path), buffered)
	}
	if err != nil {
		return console.InFile(f.path, err)
	}
	return nil
}

// isStream reports whether a path is written in place: a pipe, a terminal, or a name such as
// /dev/stdout for wherever the shell has sent the output.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	isDescriptor := path == "/dev/stdout" || path == "/dev/stderr" || filepath.Dir(path) == "/dev/fd"
	return isDescriptor || info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0
}

func appendTo(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// followLinks is [filepath.EvalSymlinks] for a file that need not exist yet. A loop of links has
// been refused by then.
func followLinks(path string) string {
	for {
		folder, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(folder + "."); err == nil {
			path = filepath.Join(resolved, name)
		}
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
}
