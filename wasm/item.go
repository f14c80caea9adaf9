//go:build js

package main

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"syscall/js"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/wasm/bridge"
)

func init() {
	operations["facts"] = func(js.Value) (any, error) {
		return object{
			"longestSide": extract.LongestSide, "videoFrameRate": extract.VideoFrameRate, "videoFrameSide": extract.VideoFrameSide,
			"decodesPictures": operations["pictureFile"] != nil,
		}, nil
	}
	operations["picture"] = extracting(picture)
	operations["vectors"] = extracting(vectors)
	operations["encode"] = encode
	operations["decode"] = decode
	operations["label"] = label
	operations["read"] = func(request js.Value) (any, error) {
		it, err := readItem(request.Get("bytes"))
		return signatureOf(it), err
	}
	operations["compare"] = compare
}

var (
	extractor extract.Extractor
	pixels    []byte
)

func readItem(array js.Value) (signature.Item, error) {
	it, rest, err := signature.ReadItem(bridge.FromJS[byte](array))
	if err == nil && len(rest) > 0 {
		err = signature.Invalid("binary form", "holds more than one item")
	}
	return it, err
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

func extracting(from func(request js.Value, p profile.Profile) (signature.Item, error)) operation {
	return func(request js.Value) (any, error) {
		p, err := readProfile(request.Get("profile"))
		if err != nil {
			return nil, err
		}
		it, err := from(request, p)
		if err != nil {
			return nil, err
		}
		return signatureOf(it), nil
	}
}

// readPixels returns a picture that the next call overwrites.
func readPixels(v js.Value) (*image.NRGBA, error) {
	var width, height int
	if err := cmp.Or(setNumber(&width, v, "width"), setNumber(&height, v, "height")); err != nil {
		return nil, err
	}
	size := v.Get("data").Get("byteLength").Int()
	if width < 0 || height < 0 || 4*float64(width)*float64(height) != float64(size) {
		return nil, signature.Invalid("data", "has %d bytes, which is not four for each of %d×%d pixels", size, width, height)
	}
	pixels = bridge.Borrow(pixels, v.Get("data"))
	return &image.NRGBA{Pix: pixels, Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}, nil
}

func picture(request js.Value, p profile.Profile) (signature.Item, error) {
	img, err := readPixels(request)
	if err != nil {
		return signature.Item{}, err
	}
	return extractor.Picture(img, p)
}

// readRows takes rows of numbers that were put end to end, with the length of each.
func readRows(v js.Value) (rows [][]float32) {
	values := bridge.FromJS[float32](v.Get("values"))
	for _, n := range bridge.FromJS[uint32](v.Get("lengths")) {
		rows, values = append(rows, values[:n]), values[n:]
	}
	return rows
}

func vectors(request js.Value, p profile.Profile) (signature.Item, error) {
	return extractor.Vectors(readRows(request.Get("vectors")), p)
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

// label returns the binary form of an item with its id and meta, as a server takes it.
func label(request js.Value) (any, error) {
	it, err := readLabelled(request)
	if err != nil {
		return nil, err
	}
	return bridge.ToJS(signature.AppendItem(nil, it)), it.Validate()
}

// pair is two items, and how they are to be compared.
type pair struct {
	a, b    signature.Item
	profile profile.Profile
	metric  refine.Metric
}

func readPair(request js.Value) (p pair, err error) {
	if p.a, err = readItem(request.Get("a")); err != nil {
		return p, err
	}
	if p.b, err = readItem(request.Get("b")); err != nil {
		return p, err
	}
	if p.profile, err = profileOf(p.a); err != nil {
		return p, err
	}
	p.metric = refine.SQFD
	if setText(&p.metric, request, "metric"); p.metric == refine.EMD {
		setText(&p.profile.EMDGround, request, "ground")
	}
	return p, setKernel(&p.profile.Kernel, request)
}

func compare(request js.Value) (any, error) {
	p, err := readPair(request)
	if err != nil {
		return nil, err
	}
	r, err := refine.Compare(p.a, p.b, p.profile, p.metric)
	return matchOf(r), err
}

func matchOf(r refine.Result) object {
	if r.Timed {
		return object{"distance": r.Distance, "start": r.Start, "queryStart": r.QueryStart}
	}
	return object{"distance": r.Distance}
}
