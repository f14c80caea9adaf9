package wire

import "encoding/json/jsontext"

// Page is some of a collection's items, in order of ID.
type Page struct {
	Items []Listed `json:"items"`
	// Next is the value of "after" for the next page, if there may be one.
	Next string `json:"next,omitempty"`
}

// Listed is an item without its signature.
type Listed struct {
	ID      string         `json:"id"`
	Meta    jsontext.Value `json:"meta"`
	Preview bool           `json:"preview,omitzero"`
	Origin  string         `json:"origin,omitempty"`
}

// Deletion is a batch of items to delete.
type Deletion struct {
	IDs []string `json:"ids"`
}

// Patch is a change to an item's metadata, which is merged in as RFC 7396 defines.
type Patch struct {
	Meta jsontext.Value `json:"meta"`
}

// Problem is an error, as RFC 9457 defines.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}
