//go:build js

package main

import (
	"fmt"
	"slices"
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/bridge"
)

func init() {
	operations["encode"] = encode
	operations["decode"] = decode
	operations["label"] = label
	operations["read"] = func(request js.Value) (any, error) {
		it, err := readItem(request.Get("bytes"))
		return signatureOf(it), err
	}
}

func readItem(array js.Value) (signature.Item, error) {
	it, rest, err := signature.ReadItem(bridge.FromJS[byte](array))
	if err == nil && len(rest) > 0 {
		err = signature.Invalid("binary form", "holds more than one item")
	}
	return it, err
}

// readItems takes binary items that were put end to end.
func readItems(data []byte) (items []signature.Item, err error) {
	for len(data) > 0 {
		var it signature.Item
		if it, data, err = signature.ReadItem(data); err != nil {
			return nil, err
		}
		items = append(items, it)
	}
	return items, nil
}

// readLabelled reads an item's bytes, and gives it the id and meta that stand beside them.
func readLabelled(v js.Value) (signature.Item, error) {
	it, err := readItem(v.Get("bytes"))
	it.ID, it.Meta = v.Get("id").String(), []byte(v.Get("meta").String())
	return it, err
}

// signatureOf leaves out an item's id and meta.
func signatureOf(it signature.Item) object {
	it.ID, it.Meta = "", nil
	return object{"profile": it.Profile, "media": string(profile.MediaOf(it.Profile)), "bytes": bridge.ToJS(signature.AppendItem(nil, it))}
}

// readRows takes rows of numbers that were put end to end, with the length of each.
func readRows(v js.Value) (rows [][]float32) {
	values := bridge.FromJS[float32](v.Get("values"))
	for _, n := range bridge.FromJS[uint32](v.Get("lengths")) {
		rows, values = append(rows, values[:n]), values[n:]
	}
	return rows
}

func encode(request js.Value) (any, error) {
	it := signature.Item{Profile: request.Get("profile").String()}
	windows := request.Get("windows")
	for i := range windows.Length() {
		v := windows.Index(i)
		w := signature.Window{Start: v.Get("start").Float(), End: v.Get("end").Float(), Part: v.Get("part").Bool()}
		s, err := signature.New(it.Profile, readRows(v.Get("points")), bridge.FromJS[float32](v.Get("weights")))
		if err == nil {
			w.Signature, err = signature.Pack(s)
		}
		if err != nil && w.End > 0 {
			err = fmt.Errorf("windows[%d].signature.%w", i, err)
		}
		if err != nil {
			return nil, err
		}
		it.Windows = append(it.Windows, w)
	}
	return signatureOf(it), it.Validate()
}

func decode(request js.Value) (any, error) {
	it, err := readItem(request.Get("bytes"))
	return object{"profile": it.Profile, "windows": list(it.Windows, func(w signature.Window) any {
		s := w.Signature.Unpack("")
		return object{"start": w.Start, "end": w.End, "part": w.Part, "dims": s.Dims, "values": bridge.ToJS(slices.Concat(s.Points, s.Weights))}
	})}, err
}

// label returns the binary form of items with their ids and meta, as a server takes it.
func label(request js.Value) (any, error) {
	var batch []byte
	for _, v := range each(request.Get("items"), itself) {
		it, err := readLabelled(v)
		if err == nil {
			err = it.Validate()
		}
		if err != nil {
			return nil, err
		}
		batch = signature.AppendItem(batch, it)
	}
	return bridge.ToJS(batch), nil
}
