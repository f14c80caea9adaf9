package media

import (
	"encoding/json/v2"
	"io/fs"
)

// Source is a file as it was when it was indexed.
type Source struct {
	// Path is bytes, since a file's name need not be UTF-8.
	Path     []byte `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
}

// SourceOf describes the file at an absolute path, for an item's Source.
func SourceOf(path string, info fs.FileInfo) string {
	text, _ := json.Marshal(Source{[]byte(path), info.Size(), info.ModTime().UnixNano()}) // these types cannot fail
	return string(text)
}

// SourcePath is the path in an item's Source, or "" if it has none.
func SourcePath(source string) string {
	var s Source
	_ = json.Unmarshal([]byte(source), &s) // no Source, no path
	return string(s.Path)
}
