package wire

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"

	"github.com/semblance/semblance/core/signature"
)

// WriteLine writes a value as one line of JSON.
func WriteLine(w io.Writer, value any) error {
	err := json.MarshalWrite(w, value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = io.WriteString(w, "\n")
	}
	return err
}

// WriteItem writes an item in binary, or as one line of JSON.
func WriteItem(w io.Writer, it signature.Item, inBinary bool) error {
	switch {
	case inBinary:
		_, err := w.Write(signature.AppendItem(nil, it))
		return err
	case !it.Timed():
		return WriteLine(w, FromItem(it))
	}
	// A long recording's windows are unpacked one at a time, as they are written.
	windows := make([]packedWindow, len(it.Windows))
	for i := range windows {
		windows[i] = packedWindow{&it.Windows[i], it.Profile}
	}
	return WriteLine(w, struct {
		ID      string         `json:"id,omitempty"`
		Windows []packedWindow `json:"windows"`
		Meta    jsontext.Value `json:"meta,omitzero"`
	}{it.ID, windows, MetaOf(it.Meta)})
}

type packedWindow struct {
	window  *signature.Window
	profile string
}

// MarshalJSONTo implements [json.MarshalerTo].
func (p packedWindow) MarshalJSONTo(e *jsontext.Encoder) error {
	return json.MarshalEncode(e, Window{p.window.Start, p.window.End, fromPacked(p.window.Signature, p.profile)})
}
