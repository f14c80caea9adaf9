package archive

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
	"github.com/semblance/semblance/internal/fields"
	"github.com/semblance/semblance/internal/index"
	"github.com/semblance/semblance/internal/vec"
)

// Below leastProjected windows a basis would be larger than the signatures that it saves.
const leastProjected = 128

// Every page downloads the basis and the projections, so they are heads with no stages.
const mostLandmarks = 384

// projected is an item with a projection, or nil, for each window.
type projected struct {
	signature.Item
	projections []index.Projection
}

// Write writes the items of a collection, without their Source. The same items in the same
// order give the same file.
func Write(w io.Writer, p profile.Profile, items []signature.Item) error {
	if _, err := (&reader{data: appendProfile(nil, p)}).profile(); err != nil {
		return err
	}
	if err := check(p, items); err != nil {
		return err
	}
	all, basis, g, err := project(p.Kernel, storedForms(items))
	if err != nil {
		return err
	}
	var sections [sectionCount][]byte
	if p.Fingerprints() {
		sections[wordLists] = wordsSection(all)
	} else {
		all = nearTogether(all)
		sections[sketches] = sketchBlocks(all)
	}
	sections[front] = appendFront(appendProfile(nil, p), all, basis, g)
	for _, it := range all {
		sections[idHashes] = le.AppendUint32(sections[idHashes], hashOf(it.ID))
		sections[fieldBits] = le.AppendUint64(sections[fieldBits], fields.Summary(fields.Of(it.Meta)...))
	}
	var h header
	for s, data := range sections {
		h.lengths[s] = int64(len(data))
		h.sums[s] = crc32.ChecksumIEEE(data)
		if h.lengths[s] > math.MaxUint32 {
			return signature.Invalid("collection", "is too large for one file")
		}
	}
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	_, _ = out.Write(h.bytes())
	for _, data := range sections {
		_, _ = out.Write(data)
	}
	for number, it := range all {
		record := appendItem(make([]byte, sumSize, 2048), it.Item)
		le.PutUint32(record, h.recordSum(number, record[sumSize:]))
		_, _ = out.Write(record)
	}
	return out.Flush()
}

func hashOf(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) }

// check reports why the items cannot be one collection.
func check(p profile.Profile, items []signature.Item) error {
	seen := make(map[string]bool, len(items))
	var shape collection.Shape
	for _, it := range items {
		if err := shape.Admit(p, it); err != nil {
			return err
		}
		if seen[it.ID] {
			return fmt.Errorf("item %.80q: %w", it.ID, signature.Invalid("id", "is repeated"))
		}
		seen[it.ID] = true
	}
	return nil
}

// project trains a basis, where one is worth having.
func project(k sqfd.Kernel, items []signature.Item) (all []projected, basis *index.Basis, g grid, err error) {
	workspace, err := sqfd.NewWorkspace(k)
	if err != nil {
		return nil, nil, nil, err
	}
	var windows []sqfd.Prepared
	for _, it := range items {
		for _, w := range it.Windows {
			windows = append(windows, workspace.Prepare(w.Signature))
		}
	}
	projections := make([]index.Projection, len(windows))
	if len(windows) >= leastProjected {
		size := index.Size{Landmarks: min(mostLandmarks, max(64, len(windows)/16))}
		basis, err = index.Train(k, windows, size)
		if err != nil && !errors.Is(err, index.ErrDegenerate) {
			return nil, nil, nil, err
		}
	}
	if basis != nil {
		projector := basis.NewProjector()
		for i, w := range windows {
			projections[i] = projector.Project(w)
		}
		g = gridAround(projections, basis.Words())
	}
	for _, it := range items {
		all = append(all, projected{it, projections[:len(it.Windows)]})
		projections = projections[len(it.Windows):]
	}
	return all, basis, g, nil
}

// nearTogether puts items in the index's order, so that one request often brings several that are wanted.
func nearTogether(all []projected) (ordered []projected) {
	rows := index.Index[int]{}.Append(func(yield func(index.Row[int]) bool) {
		for i, it := range all {
			yield(index.Row[int]{Ref: i, Projection: it.projections[0]})
		}
	})
	for i := range index.Build(rows, func(int) bool { return true }).Refs() {
		ordered = append(ordered, all[i])
	}
	return ordered
}

func appendFront(b []byte, all []projected, basis *index.Basis, g grid) []byte {
	var stored, record []byte
	if basis != nil {
		stored = basis.Bytes()
	}
	b = appendBytes(b, stored)
	b = g.appendAxes(b)
	b = appendNumber(b, len(all))
	for _, it := range all {
		record = appendItem(record[:0], it.Item)
		b = appendNumber(appendNumber(b, sumSize+len(record)), len(it.Windows))
	}
	for _, it := range all {
		for i, w := range it.Windows {
			flags := flagIf(w.Part, part)
			flags |= flagIf(it.projections[i] == nil, unprojected)
			flags |= flagIf(collection.Sketch(w.Signature) == nil, unsketched)
			b = g.appendCells(append(b, flags), it.projections[i])
		}
	}
	if len(all) > 0 {
		b = appendItem(b, all[0].Item)
	}
	return b
}

func flagIf(set bool, flag byte) byte {
	if set {
		return flag
	}
	return 0
}

// sketchBlocks lays the sketches out as their bounds read them, or returns nil if there are none.
func sketchBlocks(all []projected) (blocks []byte) {
	var windows []signature.Window
	for _, it := range all {
		windows = append(windows, it.Windows...)
	}
	for row, w := range windows {
		sketch := collection.Sketch(w.Signature)
		if sketch != nil && blocks == nil {
			blocks = make([]byte, sketchesSize(len(windows), len(sketch)))
		}
		for d, word := range sketch {
			le.PutUint32(blocks[4*((row/vec.Block*len(sketch)+d)*vec.Block+row%vec.Block):], word)
		}
	}
	return blocks
}

func sketchesSize(rows, dims int) int {
	return (rows + vec.Block - 1) / vec.Block * vec.Block * dims * 4
}
