// Package fingerprint holds what the profiles for copies make of a picture, a sound or a video,
// and the evidence that two of them are related.
//
// A fingerprint is a list of marks. Two files share content where many marks with like words
// agree on one placing. One extraction gives a [Query], from which come the smaller form that a
// collection keeps ([Fingerprint.Stored]) and the one that a match sends ([Fingerprint.Private]).
package fingerprint

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Kind is the kind of media that a fingerprint was made from.
type Kind uint8

// The kinds.
const (
	Picture Kind = 1 + iota
	Sound
	Video
)

func (k Kind) String() string {
	return [...]string{"nothing", "a picture", "a sound", "a video", "an unknown kind"}[min(k, Video+1)]
}

// Form says how much a fingerprint holds.
type Form uint8

// The forms. Each of them can be a query.
const (
	// Query is all that was extracted.
	Query Form = 1 + iota
	// Stored has no spare marks and no weak bits.
	Stored
	// Private has no positions or proportions. It cannot be stored.
	Private
)

// The limits of a fingerprint.
const (
	// MaxPictureMarks and MaxStoredPictureMarks keep a picture's query within 6 KB, and what is
	// stored of it within 2.3 KB.
	MaxPictureMarks       = 560
	MaxStoredPictureMarks = 284
	// MaxMarks is the limit for a recording.
	MaxMarks = 1 << 24
	// MaxTicks is the length of the longest recording: a week.
	MaxTicks = 7 * 24 * 3600 * TicksPerSecond
)

// Header is what a fingerprint says of the whole file.
type Header struct {
	Kind Kind
	Form Form
	// Width and Height give the proportions of a picture or a video. They are 0 in a private query.
	Width, Height uint16
	// Ticks is the length of a recording. No mark's time is later.
	Ticks uint32
}

// Fingerprint is an immutable list of marks, in order of time and then of word. It is held in its
// binary form, and equal fingerprints are ==. The zero value means "none". A blank or silent file
// has a fingerprint with no marks, which is related to nothing.
type Fingerprint struct{ data string }

// New returns the fingerprint with the given marks, which it sorts in place.
func New(h Header, marks []Mark) (Fingerprint, error) {
	if err := h.validate(len(marks)); err != nil {
		return Fingerprint{}, err
	}
	slices.SortFunc(marks, compareMarks)
	f := encode(h, marks)
	for i, m := range f.All() {
		if m != marks[i] {
			return Fingerprint{}, fmt.Errorf("has a mark that does not fit %v: %+v", h.Kind, marks[i])
		}
	}
	if err := f.validateMarks(); err != nil {
		return Fingerprint{}, err
	}
	return f, nil
}

// IsZero reports whether f is the zero value.
func (f Fingerprint) IsZero() bool { return f.data == "" }

// Kind is the kind of media, or 0 for the zero value.
func (f Fingerprint) Kind() Kind { return f.Header().Kind }

// Form is the form, or 0 for the zero value.
func (f Fingerprint) Form() Form { return f.Header().Form }

// Seconds is the length of a recording, or 0 for a picture.
func (f Fingerprint) Seconds() float64 { return float64(f.Header().Ticks) / TicksPerSecond }

// All yields each mark with its number, in order.
func (f Fingerprint) All() iter.Seq2[int, Mark] {
	return func(yield func(int, Mark) bool) {
		r := f.Reader()
		for i := range r.count {
			if !yield(i, r.Mark(i)) {
				return
			}
		}
	}
}

// Marks returns the marks in a new slice.
func (f Fingerprint) Marks() []Mark {
	marks := make([]Mark, f.Len())
	for i, m := range f.All() {
		marks[i] = m
	}
	return marks
}

// Words returns the distinct words in order. They are what an index lists an item under.
func (f Fingerprint) Words() []uint32 {
	words := make([]uint32, f.Len())
	for i := range words {
		words[i] = f.Word(i)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// ErrPrivate is the error for storing a private query.
var ErrPrivate = errors.New("is a private query, which has no places, so it can only be matched")

// Stored returns what a collection keeps of f. That of a stored fingerprint, or of the zero
// value, is itself. A private query gives [ErrPrivate].
func (f Fingerprint) Stored() (Fingerprint, error) {
	h := f.Header()
	if h.Form == Private {
		return Fingerprint{}, ErrPrivate
	}
	if h.Form != Query {
		return f, nil
	}
	h.Form = Stored
	marks := slices.DeleteFunc(f.Marks(), func(m Mark) bool { return m.Spare })
	for i := range marks {
		marks[i].Weak = 0
	}
	slices.SortFunc(marks, compareMarks)
	return encode(h, marks), nil
}

// maxTimeOffset is the most ticks by which a private query's times are put off.
const maxTimeOffset = 1 << 12

// Private returns the query that a match sends: the words with their weak bits, and each one's
// size, angle and time, offset by amounts that are taken from random. Pass a new random
// number for each query. It has no positions, pitches or proportions.
func (f Fingerprint) Private(random uint64) Fingerprint {
	if f.IsZero() {
		return f
	}
	h := Header{Kind: f.Kind(), Form: Private}
	delay := min(uint32(random>>32)%maxTimeOffset, MaxTicks-f.Header().Ticks)
	marks := f.Marks()
	for i, m := range marks {
		hidden := Mark{Word: m.Word, Weak: m.Weak, Span: m.Span}
		if h.Kind != Sound {
			hidden.Size = (m.Size + uint8(random)) % SizeSteps
			hidden.Angle = (m.Angle + uint8(random>>8)) % AngleSteps
		}
		if h.Kind != Picture {
			hidden.Time = m.Time + delay
			h.Ticks = hidden.Time
		}
		marks[i] = hidden
	}
	slices.SortFunc(marks, compareMarks)
	return encode(h, marks)
}
