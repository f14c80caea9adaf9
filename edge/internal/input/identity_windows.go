package input

import "path/filepath"

// Identity is the same for every path that leads to one file by symbolic links.
func (f File) Identity() string {
	resolved, err := filepath.EvalSymlinks(f.Absolute)
	if err != nil {
		return f.Absolute
	}
	return resolved
}
