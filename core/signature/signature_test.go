package signature_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/sigtest"
	"github.com/semblance/semblance/internal/vec"
)

func TestBadSignaturesAreRefusedByField(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		field   string
		points  [][]float32
		weights []float32
	}{
		{"points: is empty", nil, nil},
		{"points[1][0]", [][]float32{{1}, {nan}}, []float32{1, 1}},
		{"points[0][1]", [][]float32{{1, inf}}, []float32{1}},
		{"points[1]: has 1 dimensions", [][]float32{{1, 2}, {3}}, []float32{1, 1}},
		{"weights[1]", [][]float32{{1}, {2}}, []float32{1, -1}},
		{"weights[0]", [][]float32{{1}}, []float32{nan}},
		{"weights: are all zero", [][]float32{{1}}, []float32{0}},
		{"weights: has 0 values for 1", [][]float32{{1}}, nil},
		{"the limit is 1 to 1024", [][]float32{make([]float32, 1025)}, []float32{1}},
	} {
		_, err := signature.New("", c.points, c.weights)
		if !errors.Is(err, signature.ErrInvalid) || !strings.Contains(err.Error(), c.field) {
			t.Errorf("got %v, want %q", err, c.field)
		}
	}
}

func sampleItem() signature.Item {
	r := sigtest.Rand(1)
	return signature.Item{ID: "a/../\"b\"", Profile: "p", Meta: []byte(`{"a":1}`), Windows: []signature.Window{
		{Signature: sigtest.Pack(sigtest.Grid(r, 5, 7)), End: 10},
		{Signature: sigtest.Pack(sigtest.Floats(r, 3, 7)), Start: 2.5, End: 12.5},
	}}
}

func TestBinaryFormsKeepEveryValue(t *testing.T) {
	r := sigtest.Rand(2)
	for trial := range 200 {
		want := sigtest.Grid(r, 1+r.IntN(70), 1+r.IntN(21))
		if trial%2 == 0 {
			want = sigtest.Floats(r, want.Len(), want.Dims)
		}
		want.Profile = "some-1"
		data, err := want.MarshalBinary()
		var got signature.Signature
		if err = errors.Join(err, got.UnmarshalBinary(data)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	}
	want := sampleItem()
	got, rest, err := signature.ReadItem(append(signature.AppendItem(nil, want), 7))
	if err != nil || !reflect.DeepEqual(got, want) || len(rest) != 1 {
		t.Errorf("got %v, %v, %v", got, rest, err)
	}
}

func TestLightWeightsTakeNoRoomAndChangeNoValue(t *testing.T) {
	for _, c := range []struct {
		points, dims, words int
		weight              float32
	}{{48, 19, 240, 255}, {48, 17, 240, 1}, {48, 19, 288, 256}, {48, 20, 288, 1}, {300, 3, 600, 255}} {
		s := sigtest.Grid(sigtest.Rand(3), c.points, c.dims)
		s.Weights = slices.Repeat([]float32{c.weight}, c.points)
		s.Weights[0] = 0
		p, total := sigtest.Pack(s), float64(c.weight)*float64(c.points-1)
		var spread vec.Points
		spread.Load(p)
		if len(p.Words()) != c.words || p.Total() != total || !reflect.DeepEqual(p.Unpack(""), s) ||
			!slices.Equal(spread.Weights[:c.points], s.Weights) {
			t.Errorf("%+v: %d words, a total of %v, weights %v", c, len(p.Words()), p.Total(), spread.Weights)
		}
	}
}

func TestCutOffAndLaterBinaryIsRefused(t *testing.T) {
	data := signature.AppendItem(nil, sampleItem())
	for n := range data {
		if _, _, err := signature.ReadItem(data[:n]); !errors.Is(err, signature.ErrInvalid) {
			t.Fatalf("%d bytes: %v", n, err)
		}
	}
	data[3]++
	if _, _, err := signature.ReadItem(data); !errors.Is(err, signature.ErrVersion) {
		t.Errorf("version 2: %v", err)
	}
}

func FuzzReadItem(f *testing.F) {
	f.Add(signature.AppendItem(nil, sampleItem()))
	f.Fuzz(func(t *testing.T, data []byte) {
		it, _, err := signature.ReadItem(data)
		if err != nil {
			return
		}
		for _, w := range it.Windows {
			if err := w.Signature.Unpack(it.Profile).Validate(); err != nil {
				t.Fatal(err)
			}
		}
		again, _, err := signature.ReadItem(signature.AppendItem(nil, it))
		if err != nil || !reflect.DeepEqual(again, it) {
			t.Fatalf("%v became %v, %v", it, again, err)
		}
	})
}

func ExampleNew() {
	_, err := signature.New("", [][]float32{{0, 0}, {1, 1}}, []float32{0.5, -0.5})
	fmt.Println(err)
	// Output: weights[1]: is -0.5; it must be from 0 to 1e+15
}
