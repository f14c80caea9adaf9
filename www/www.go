// Package www holds the built web app, for a server to embed.
package www

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var built embed.FS

// Files is the app, with index.html at its root. It is empty until `make web` has run.
var Files fs.FS = func() fs.FS {
	files, _ := fs.Sub(built, "dist") // fails only for a malformed name
	return files
}()
