package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

const (
	magic   = "SMA"
	version = 1

	sumSize    = 4
	headerSize = 4 + int64(sectionCount)*(4+sumSize) + sumSize
)

// section numbers the parts between the header and the records, in their order.
type section int

const (
	front section = iota
	idHashes
	fieldBits
	sketches
	sectionCount

	// wordLists takes the place of the sketches in a file of fingerprints.
	wordLists = sketches
)

// The flags of a row.
const (
	part = 1 << iota
	unprojected
	unsketched
)

var le = binary.LittleEndian

// Is reports whether data begins as an archive does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// RecordsStart returns where the records begin in what [Write] wrote. All before that is read in long stretches.
func RecordsStart(file []byte) int {
	h, _ := readHeader(file[:headerSize]) // Write has just made it
	return int(h.start(sectionCount))
}

type header struct {
	lengths [sectionCount]int64
	sums    [sectionCount]uint32
}

func (h header) start(s section) int64 {
	at := headerSize
	for _, length := range h.lengths[:s] {
		at += length
	}
	return at
}

// recordSum ties a record to its place and its file, which a host may replace between requests.
func (h header) recordSum(number int, record []byte) uint32 {
	return crc32.Update(h.sums[front]+uint32(number), crc32.IEEETable, record)
}

func (h header) bytes() []byte {
	b := append([]byte(magic), version)
	for s := range sectionCount {
		b = le.AppendUint32(le.AppendUint32(b, uint32(h.lengths[s])), h.sums[s])
	}
	return le.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func readHeader(data []byte) (h header, err error) {
	switch {
	case !Is(data):
		return h, signature.Invalid("file", "was not written by semblance export")
	case int64(len(data)) < headerSize:
		return h, damaged("it is cut short")
	case data[len(magic)] != version:
		problem := signature.Invalid("file", "is version %d; this release reads version %d", data[len(magic)], version)
		return h, errors.Join(problem, signature.ErrVersion)
	}
	for s := range sectionCount {
		h.lengths[s] = int64(le.Uint32(data[4+8*s:]))
		h.sums[s] = le.Uint32(data[8+8*s:])
	}
	if !bytes.Equal(h.bytes(), data) {
		return h, errChecksum
	}
	return h, nil
}

func appendNumber(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendBytes[T ~string | []byte](b []byte, s T) []byte {
	return append(appendNumber(b, len(s)), s...)
}

func appendProfile(b []byte, p profile.Profile) []byte {
	texts := []string{p.Name, p.Features, string(p.Kernel.Kind), string(p.Kernel.Ground), string(p.EMDGround)}
	for _, text := range texts {
		b = appendBytes(b, text)
	}
	b = appendNumber(appendNumber(b, p.K), len(p.Weights))
	for _, x := range append([]float64{p.Power, p.Kernel.Sigma, p.Kernel.Alpha, p.CopyDistance}, p.Weights...) {
		b = le.AppendUint64(b, math.Float64bits(x))
	}
	return b
}

// reader yields nothing once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) take(n int) (b []byte) {
	if n > len(r.data) {
		r.data, r.failed = nil, true
		return nil
	}
	b, r.data = r.data[:n], r.data[n:]
	return b
}

func (r *reader) number() int {
	x, n := binary.Uvarint(r.data)
	if n <= 0 || x > math.MaxInt32 {
		r.data, r.failed = nil, true
		return 0
	}
	r.data = r.data[n:]
	return int(x)
}

// count reads a number of things that follow, each of a byte or more.
func (r *reader) count() int {
	if n := r.number(); n <= len(r.data) {
		return n
	}
	r.data, r.failed = nil, true
	return 0
}

func (r *reader) bytes() []byte { return r.take(r.number()) }
func (r *reader) text() string  { return string(r.bytes()) }

func (r *reader) float() float64 {
	if b := r.take(8); b != nil {
		return math.Float64frombits(le.Uint64(b))
	}
	return 0
}

func (r *reader) profile() (profile.Profile, error) {
	name := r.text()
	var p profile.Profile
	p.Features = r.text()
	p.Kernel.Kind = sqfd.Kind(r.text())
	p.Kernel.Ground = signature.Ground(r.text())
	p.EMDGround = signature.Ground(r.text())
	p.K = r.number()
	p.Weights = make([]float64, r.count())
	p.Power, p.Kernel.Sigma, p.Kernel.Alpha, p.CopyDistance = r.float(), r.float(), r.float(), r.float()
	for i := range p.Weights {
		p.Weights[i] = r.float()
	}
	p, err := profile.Define(p)
	if err == nil && p.Name != name {
		err = signature.Invalid("profile", "%.80q is not what this release means by that name", name)
	}
	return p, err
}
