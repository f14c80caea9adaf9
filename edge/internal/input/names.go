package input

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Namer gives a file its ID.
type Namer func(File) (string, error)

// Relative names a file by its path below root. With no root, the ID starts with the name of the
// file's [File.Folder]. These are the IDs that are stored, and so may leave the machine.
func Relative(root string) Namer {
	if root == "" {
		return func(f File) (string, error) { return below(filepath.Dir(f.Folder), f.Absolute) }
	}
	absolute, err := filepath.Abs(root)
	return func(f File) (string, error) {
		if err != nil {
			return "", err
		}
		return below(absolute, f.Absolute)
	}
}

// Absolute names a file by its whole path. It is for results that only point the user to a file.
func Absolute(f File) (string, error) { return AsText(f.Absolute), nil }

func below(root, file string) (string, error) {
	relative, err := filepath.Rel(root, file)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("it is not below the root, %s", root)
	}
	return AsText(filepath.ToSlash(relative)), nil
}

// AsText spells the bytes of a name that are not UTF-8 as \xNN, so that names stay distinct.
func AsText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

// Numbered is the ID of the nth file to want one: photos/a.jpg, then photos/a~2.jpg.
func Numbered(id string, n int) string {
	if n == 1 {
		return id
	}
	extension := path.Ext(id)
	return fmt.Sprintf("%s~%d%s", strings.TrimSuffix(id, extension), n, extension)
}

// IsSameFile reports whether two paths lead to one file that exists.
func IsSameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
