package signature

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/semblance/semblance/internal/jsonscan"
)

// MaxOrigin is in bytes.
const MaxOrigin = 256

// Source says where an item came from. A collection keeps it with the item, but it is no part
// of the item's binary form, so it does not travel with a query or an export.
type Source struct {
	// Path is the absolute path of a file on the store's own machine. No request can set it.
	Path string
	// Size, Modified (in Unix nanoseconds) and Content (a hash) describe the file as it was read.
	Size, Modified int64
	Content        string
	// Origin is a client's own note, which only administrators see again. It is the only part
	// that is sent to a server or to PostgreSQL.
	Origin string
}

const originPrefix = "origin:"

// Encode returns the text that stores keep: nothing, an origin behind its prefix, or a JSON object.
func (s Source) Encode() string {
	switch s {
	case Source{}:
		return ""
	case Source{Origin: s.Origin}:
		return originPrefix + s.Origin
	}
	// Text is in base64, since a file's name need not be UTF-8.
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	object := fmt.Sprintf(`{"path":"%s","size":%d,"modified":%d`, encode(s.Path), s.Size, s.Modified)
	if s.Content != "" {
		object += `,"content":"` + encode(s.Content) + `"`
	}
	if s.Origin != "" {
		object += `,"origin":"` + encode(s.Origin) + `"`
	}
	return object + "}"
}

// DecodeSource reads what [Source.Encode] wrote. Any other text gives no source.
func DecodeSource(encoded string) Source {
	if origin, ok := strings.CutPrefix(encoded, originPrefix); ok {
		return Source{Origin: origin}
	}
	var s Source
	for name, value := range jsonscan.Value(encoded).Members() {
		switch string(name) {
		case "path":
			s.Path = decodeText(value)
		case "size":
			s.Size, _ = strconv.ParseInt(string(value), 10, 64)
		case "modified":
			s.Modified, _ = strconv.ParseInt(string(value), 10, 64)
		case "content":
			s.Content = decodeText(value)
		case "origin":
			s.Origin = decodeText(value)
		}
	}
	return s
}

func decodeText(value jsonscan.Value) string {
	text, _ := base64.StdEncoding.AppendDecode(nil, value.Text())
	return string(text)
}
