//go:build js

package main

import (
	"encoding/binary"
	"fmt"
	"slices"
	"syscall/js"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/bridge"
)

func init() {
	operations["encode"] = encode
	operations["encodeFingerprint"] = encodeFingerprint
	operations["decode"] = decode
	operations["conceal"] = conceal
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
		it, rest, err := signature.ReadItem(data)
		if err != nil {
			return nil, err
		}
		items = append(items, it)
		data = rest
	}
	return items, nil
}

// readLabelled reads items' bytes, and gives each the id and meta that stand beside them.
func readLabelled(array js.Value) ([]signature.Item, error) {
	var items []signature.Item
	for _, v := range elements(array) {
		it, err := readItem(v.Get("bytes"))
		if err != nil {
			return nil, err
		}
		it.ID = v.Get("id").String()
		it.Meta = []byte(v.Get("meta").String())
		items = append(items, it)
	}
	return items, nil
}

// signatureOf leaves out an item's id and meta.
func signatureOf(it signature.Item) object {
	return object{
		"profile":       it.Profile,
		"media":         string(profile.MediaOf(it.Profile)),
		"isFingerprint": !it.Fingerprint.IsZero(),
		"bytes":         bridge.ToJS(signature.AppendItem(nil, it.Anonymous())),
	}
}

// readRows takes rows of numbers that were put end to end, with the length of each.
func readRows(v js.Value) (rows [][]float32) {
	values := bridge.FromJS[float32](v.Get("values"))
	for _, n := range bridge.FromJS[uint32](v.Get("lengths")) {
		rows = append(rows, values[:n])
		values = values[n:]
	}
	return rows
}

func readWindow(v js.Value, profileName string) (signature.Window, error) {
	w := signature.Window{Start: v.Get("start").Float(), End: v.Get("end").Float(), Part: v.Get("part").Bool()}
	s, err := signature.New(profileName, readRows(v.Get("points")), bridge.FromJS[float32](v.Get("weights")))
	if err != nil {
		return w, err
	}
	w.Signature, err = signature.Pack(s)
	return w, err
}

func windowOf(w signature.Window) any {
	s := w.Signature.Unpack("")
	values := bridge.ToJS(slices.Concat(s.Points, s.Weights))
	return object{"start": w.Start, "end": w.End, "part": w.Part, "dims": s.Dims, "values": values}
}

func encode(request js.Value) (any, error) {
	it := signature.Item{Profile: request.Get("profile").String()}
	for i, v := range elements(request.Get("windows")) {
		w, err := readWindow(v, it.Profile)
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

func encodeFingerprint(request js.Value) (any, error) {
	f, err := fingerprint.Parse(bridge.FromJS[byte](request.Get("fingerprint")))
	if err != nil {
		return nil, signature.Invalid("fingerprint", "%v", err)
	}
	it := signature.Item{Profile: request.Get("profile").String(), Fingerprint: f}
	return signatureOf(it), it.Validate()
}

func decode(request js.Value) (any, error) {
	it, err := readItem(request.Get("bytes"))
	return object{
		"profile":     it.Profile,
		"windows":     toArray(it.Windows, windowOf),
		"fingerprint": bridge.ToJS(it.Fingerprint.Append(nil)),
	}, err
}

// conceal returns the binary form of an item as a match sends it.
func conceal(request js.Value) (any, error) {
	it, err := readItem(request.Get("bytes"))
	if err != nil {
		return nil, err
	}
	// One that is private already goes as it is, so that a page can show its user the very bytes.
	if !it.Fingerprint.IsZero() && it.Fingerprint.Form() != fingerprint.Private {
		random := binary.LittleEndian.Uint64(bridge.FromJS[byte](request.Get("random")))
		it.Fingerprint = it.Fingerprint.Private(random)
	}
	return bridge.ToJS(signature.AppendItem(nil, it.Anonymous())), nil
}

// label returns the binary form of items with their ids and meta, as a server takes it.
func label(request js.Value) (any, error) {
	items, err := readLabelled(request.Get("items"))
	if err != nil {
		return nil, err
	}
	var batch []byte
	for _, it := range items {
		batch, err = signature.AppendStored(batch, it)
		if err != nil {
			return nil, err
		}
	}
	return bridge.ToJS(batch), nil
}
