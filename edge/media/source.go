package media

import (
	"io/fs"

	"github.com/semblance/semblance/core/signature"
)

// SourceOf describes the file at an absolute path.
func SourceOf(path string, info fs.FileInfo) signature.Source {
	return signature.Source{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}
