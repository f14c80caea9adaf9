package media

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

// AVIF and HEIC share the HEIF container. Their decoders give pixels and nothing else,
// so the primary item's properties are read here.

// boxes yields the name and body of each box of ISO 14496-12 in data.
func boxes(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for len(data) >= 8 {
			size, header := int(binary.BigEndian.Uint32(data)), 8
			if size == 1 && len(data) >= 16 {
				size, header = int(binary.BigEndian.Uint64(data[8:])), 16
			} else if size == 0 {
				size = len(data)
			}
			body := slice(data, header, size-header)
			if body == nil || !yield(string(data[4:8]), body) {
				return
			}
			data = data[size:]
		}
	}
}

// wholeBoxes reports whether the file does not end inside its description or its pixels.
func wholeBoxes(data []byte) bool {
	return box(data, "meta") != nil && (box(data, "mdat") != nil || bytes.Contains(box(data, "meta"), []byte("idat")))
}

func box(data []byte, want string) []byte {
	for name, body := range boxes(data) {
		if name == want {
			return body
		}
	}
	return nil
}

// numbers reads big-endian numbers, and zeros once it runs out.
type numbers []byte

func (n *numbers) next(size int) (value int) {
	for _, b := range (*n)[:min(size, len(*n))] {
		value = value<<8 | int(b)
	}
	*n = (*n)[min(size, len(*n)):]
	return value
}

// idSize reads a full box's version and flags. Versions above 0 have wider item IDs.
func (n *numbers) idSize() (size, flags int) { return 2 + 2*min(n.next(1), 1), n.next(3) }

type property struct {
	name string
	body []byte
}

// heif is the part of a file that says what its items are.
type heif struct {
	meta    []byte
	primary int
}

func readHEIF(data []byte) heif {
	meta := numbers(box(data, "meta"))
	meta.next(4)
	pitm := numbers(box(meta, "pitm"))
	size, _ := pitm.idSize()
	return heif{meta, pitm.next(size)}
}

func (h heif) properties(item int) (own []property) {
	all := []property{{}} // numbered from 1
	for name, body := range boxes(box(box(h.meta, "iprp"), "ipco")) {
		all = append(all, property{name, body})
	}
	ipma := numbers(box(box(h.meta, "iprp"), "ipma"))
	size, flags := ipma.idSize()
	width := 1 + flags&1
	for entries := ipma.next(4); entries > 0 && len(ipma) > 0; entries-- {
		id := ipma.next(size)
		for range ipma.next(1) {
			if index := ipma.next(width) &^ (1 << (8*width - 1)); id == item && index < len(all) {
				own = append(own, all[index])
			}
		}
	}
	return own
}

// alpha returns the item that holds the primary one's transparency, or 0.
func (h heif) alpha() int {
	iref := numbers(box(h.meta, "iref"))
	size, _ := iref.idSize()
	for name, body := range boxes(iref) {
		reference := numbers(body)
		if from, _, to := reference.next(size), reference.next(2), reference.next(size); name != "auxl" || to != h.primary {
			continue
		} else if slices.ContainsFunc(h.properties(from), isAlpha) {
			return from
		}
	}
	return 0
}

func isAlpha(p property) bool {
	return p.name == "auxC" && (bytes.Contains(p.body, []byte("auxid:1\x00")) || bytes.Contains(p.body, []byte("auxiliary:alpha")))
}

// nclx is a colour property's primaries, transfer, matrix and range, or nil.
func (p property) nclx() []byte {
	if p.name != "colr" || len(p.body) < 11 || string(p.body[:4]) != "nclx" {
		return nil
	}
	return []byte{p.body[5], p.body[7], p.body[9], p.body[10] >> 7}
}

func heifLook(data []byte) (l look, err error) {
	if !wholeBoxes(data) {
		return l, errCutOff
	}
	h := readHEIF(data)
	for _, p := range h.properties(h.primary) {
		switch {
		case len(p.body) == 0:
		case p.name == "irot":
			l.turns = append(l.turns, [...]int{1, 8, 3, 6}[p.body[0]&3])
		case p.name == "imir":
			l.turns = append(l.turns, [...]int{4, 2}[p.body[0]&1])
		case p.nclx() != nil:
			l.cicp = codePoints(p.nclx()[0], p.nclx()[1])
		case p.name == "colr" && len(p.body) > 4:
			l.icc = p.body[4:]
		}
	}
	l.cicp.IsSet = l.cicp.IsSet && l.icc == nil
	return l, nil
}
