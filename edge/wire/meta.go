package wire

import (
	"bytes"
	"encoding/json/jsontext"

	"github.com/semblance/semblance/core/signature"
)

// MetaOf is an item's metadata as JSON, which is {} for none.
func MetaOf(meta []byte) jsontext.Value {
	if len(meta) == 0 {
		return jsontext.Value("{}")
	}
	return meta
}

// Clean validates an item that came from outside, and makes its metadata one line.
func Clean(it signature.Item) (signature.Item, error) {
	// Metadata of that size is too large however it is laid out.
	if len(it.Meta) == 0 || len(it.Meta) > 16*signature.MaxMeta {
		return it, it.Validate()
	}
	meta := jsontext.Value(bytes.Clone(it.Meta))
	err := meta.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false))
	if err != nil {
		return it, signature.Invalid("meta", "must be a JSON object: %v", err)
	}
	if meta.Kind() != '{' && meta.Kind() != 'n' {
		return it, signature.Invalid("meta", "must be a JSON object")
	}
	it.Meta = meta
	if len(meta) <= len("null") {
		it.Meta = nil
	}
	return it, it.Validate()
}
