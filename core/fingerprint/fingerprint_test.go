package fingerprint

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomQuery(t testing.TB, r *rand.Rand, kind Kind, count int) (Fingerprint, []Mark) {
	t.Helper()
	h := Header{Kind: kind, Form: Query}
	if kind != Sound {
		h.Width, h.Height = 400, 300
	}
	if kind != Picture {
		h.Ticks = 1 + r.Uint32N(MaxTicks)>>r.IntN(26)
	}
	marks := make([]Mark, count)
	for i := range marks {
		m := Mark{Word: r.Uint32() >> r.IntN(32), Time: r.Uint32N(h.Ticks + 1), Spare: i%2 == 1}
		for range r.IntN(MaxWeakBits + 1) {
			m.Weak |= 1 << r.IntN(32)
		}
		if kind == Sound {
			m.Pitch = uint8(r.Uint32())
		} else {
			m.X, m.Y = uint16(r.IntN(PositionSteps)), uint16(r.IntN(PositionSteps))
			m.Size, m.Angle = uint8(r.IntN(SizeSteps)), uint8(r.IntN(AngleSteps))
			m.Graphic = r.IntN(2) == 0
		}
		marks[i] = m
	}
	f, err := New(h, marks)
	if err != nil {
		t.Fatal(err)
	}
	return f, marks
}

func TestNoFormLosesAMarkInItsBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 90 {
		query, marks := randomQuery(t, r, Picture+Kind(round%3), r.IntN(1+round*6))
		if !slices.Equal(query.Marks(), marks) {
			t.Fatal("the marks changed")
		}
		stored, _ := query.Stored()
		if again, _ := stored.Stored(); again != stored || stored.Len() != (len(marks)+1)/2 {
			t.Fatalf("stored %d of %d marks, and then %d", stored.Len(), len(marks), again.Len())
		}
		for _, f := range []Fingerprint{query, stored, query.Private(r.Uint64()), stored.Private(r.Uint64())} {
			if parsed, err := Parse(f.Append(nil)); err != nil || parsed != f {
				t.Fatalf("%+v does not parse: %v", f.Header(), err)
			}
		}
	}
}

func TestAPrivateQueryDoesNotDependOnPositions(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	query, marks := randomQuery(t, r, Picture, MaxPictureMarks)
	for i := range marks {
		marks[i].X, marks[i].Y = uint16(r.IntN(PositionSteps)), uint16(r.IntN(PositionSteps))
	}
	moved, err := New(Header{Kind: Picture, Form: Query, Width: 7, Height: 90}, marks)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(query.Private(77).Append(nil), moved.Private(77).Append(nil)) {
		t.Error("positions or proportions show in the bytes")
	}
	if query.Private(77) == query.Private(78) {
		t.Error("the random number has no effect")
	}
	if _, err := query.Private(1).Stored(); !errors.Is(err, ErrPrivate) {
		t.Errorf("storing a private query: %v", err)
	}
}

func TestAPictureStaysWithinItsSizes(t *testing.T) {
	query, _ := randomQuery(t, rand.New(rand.NewPCG(3, 1)), Picture, MaxPictureMarks)
	stored := layoutOf(Header{Kind: Picture, Form: Stored}).bytesFor(MaxStoredPictureMarks)
	if stored > 2500 || query.Size() > 6000 || query.Private(0).Size() > 6000 {
		t.Errorf("stored %d, query %d, private %d bytes", stored, query.Size(), query.Private(0).Size())
	}
}

func TestDamagedBytesAreRefusedOrSafeToUse(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 1))
	refused := 0
	for round := range 3000 {
		query, _ := randomQuery(t, r, Picture+Kind(round%3), r.IntN(6))
		data := query.Append(nil)
		if _, err := Parse(data[:r.IntN(len(data))]); err == nil {
			t.Fatal("a cut fingerprint was accepted")
		}
		data[r.IntN(len(data))] = byte(r.Uint32())
		f, err := Parse(data)
		if err != nil {
			refused++
			continue
		}
		stored, _ := f.Stored()
		for _, derived := range []Fingerprint{stored, f.Private(r.Uint64())} {
			if _, err := Parse(derived.Append(nil)); err != nil && !derived.IsZero() {
				t.Fatalf("what comes of an accepted fingerprint is refused: %v", err)
			}
		}
	}
	if refused < 500 {
		t.Errorf("only %d were refused", refused)
	}
}

func TestAMarkThatDoesNotFitIsNotCutSilently(t *testing.T) {
	for _, m := range []Mark{{X: PositionSteps}, {Pitch: 1}, {Time: 1}, {Weak: 0x1f}, {Size: SizeSteps}} {
		if _, err := New(Header{Kind: Picture, Form: Query, Width: 1, Height: 1}, []Mark{m}); err == nil {
			t.Errorf("%+v was accepted", m)
		}
	}
}
