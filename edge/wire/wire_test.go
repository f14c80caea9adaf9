package wire_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

func ExampleParseItem() {
	it, _ := wire.ParseItem([]byte(`{"id": "a", "points": [[1, 2.5]], "weights": [1]}`))
	_ = wire.WriteItem(os.Stdout, it, false)
	_, err := wire.ParseItem([]byte(`{"points": [[1, null]], "weights": [1]}`))
	fmt.Println(err)
	// Output:
	// {"id":"a","signature":{"points":[[1,2.5]],"weights":[1]},"meta":{}}
	// points[0][1]: is null; it must be a number within ±1e+15
}

func accepted(t *testing.T, err error) bool {
	if err != nil && !errors.Is(err, signature.ErrInvalid) {
		t.Fatalf("%v is not the input's fault", err)
	}
	return err == nil
}

// A profile that is accepted must be usable, and must be itself when a store reads it back.
func FuzzParseProfile(f *testing.F) {
	for _, name := range profile.Names() {
		p, _ := profile.Named(name)
		definition, _ := json.Marshal(wire.FromProfile(p))
		f.Add(definition)
	}
	f.Add([]byte(`"image"`))
	f.Add([]byte(`{"features":"image-classic","weights":[1,2,3,4,5,6,7e-3],"kernel":"inverse","alpha":0.5,"k":8}`))
	f.Add([]byte(`{"features":"points","weights":[0,2],"kernel":"minus","ground":"l1","copyDistance":1}`))
	f.Add([]byte(`{"features":"image-classic","weights":[1,1,1,1,1,1,1]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := wire.ParseProfile(data)
		if !accepted(t, err) {
			return
		}
		definition, writeErr := json.Marshal(wire.FromProfile(p))
		again, readErr := wire.ParseProfile(definition)
		if _, err := refine.NewLoop(p); errors.Join(err, writeErr, readErr) != nil || again.Name != p.Name {
			t.Fatalf("%+v came back as %+v: %v", p, again, errors.Join(err, writeErr, readErr))
		}
	})
}

func TestANullWeightIsNotReadAsZero(t *testing.T) {
	_, err := wire.ParseProfile([]byte(`{"features":"points","weights":[1,null]}`))
	if err == nil || !strings.Contains(err.Error(), "weights[1]: is null") {
		t.Error(err)
	}
}

func encodedFingerprint() string {
	header := fingerprint.Header{Kind: fingerprint.Picture, Form: fingerprint.Query, Width: 4, Height: 3}
	f, _ := fingerprint.New(header, []fingerprint.Mark{{Word: 7, X: 1, Y: 2}})
	return base64.StdEncoding.EncodeToString(f.Append(nil))
}

func TestABadFingerprintIsRefusedByItsField(t *testing.T) {
	good := encodedFingerprint()
	if it, err := wire.ParseItem([]byte(`{"fingerprint":"` + good + `"}`)); err != nil || it.Fingerprint.Len() != 1 {
		t.Fatal(it, err)
	}
	for text, want := range map[string]string{
		`{"signature":{"fingerprint":"?"}}`:                                  "signature.fingerprint: must be a string in base64",
		`{"signature":{"fingerprint":"` + good[:8] + `"}}`:                   "signature.fingerprint: ",
		`{"fingerprint":"` + good + `","points":[[1]]}`:                      "fingerprint: cannot stand beside points",
		`{"windows":[{"end":1,"signature":{"fingerprint":"` + good + `"}}]}`: "windows[0]: has a fingerprint",
	} {
		if _, err := wire.ParseItem([]byte(text)); accepted(t, err) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func ExampleFromMatch() {
	result := refine.FromEvidence("", nil, fingerprint.Evidence{
		Relation: fingerprint.Edited, Distance: 0.25, Marks: 40, Coverage: 0.125, QueryCoverage: 1,
		Segments:  []fingerprint.Segment{{Start: 30, End: 40, QueryStart: 0, QueryEnd: 10}},
		Strongest: fingerprint.Segment{Start: 30, End: 40, QueryStart: 0, QueryEnd: 10},
	})
	match := wire.FromMatch(result)
	fmt.Println(reflect.DeepEqual(match.Core(), result))
	_ = wire.WriteLine(os.Stdout, match)
	// Output:
	// true
	// {"distance":0.25,"start":30,"queryStart":0,"relation":"edited","marks":40,"coverage":0.125,"queryCoverage":1,"segments":[{"start":30,"end":40,"queryStart":0,"queryEnd":10}]}
}

// An item that is accepted must come back the same from both of its forms.
func FuzzParseItem(f *testing.F) {
	f.Add(
		[]byte(
			`{"id":"a/é","signature":{"profile":"p","points":[[1,2],[3,255]],"weights":[1,2],"parts":[{"points":[[0,0]],"weights":[1]}]},"meta":{"a":[1,"b",{}]}}`,
		),
	)
	f.Add(
		[]byte(`{"windows":[{"start":0,"end":1.5,"signature":{"points":[[-1e-3, 2]],"weights":[0.5]}}],"origin":"x"}`),
	)
	f.Add(
		[]byte(
			`{"windows":[{"start":0,"end":1,"signature":{"points":[[1]],"weights":[1],"variants":[{"points":[[2]],"weights":[1]}]}}]}`,
		),
	)
	f.Add(fmt.Appendf(nil, `{"id":"a","signature":{"profile":"image-copy-2","fingerprint":"%s"}}`,
		encodedFingerprint()))
	f.Add(fmt.Appendf(nil, `{"profile":"image-copy-2","fingerprint":"%s"}`, encodedFingerprint()))
	f.Add([]byte(`{"points":[[0]],"weights":[1],"variants":[{"points":[[2]],"weights":[1]}],"meta":null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		it, err := wire.ParseItem(data)
		if !accepted(t, err) {
			return
		}
		it.Source = signature.Source{} // which is never written
		var text, binary bytes.Buffer
		err = errors.Join(wire.WriteItem(&text, it, false), wire.WriteItem(&binary, it, true))
		fromText, textErr := wire.ParseItem(text.Bytes())
		fromBinary, _, binaryErr := signature.ReadItem(binary.Bytes())
		err = errors.Join(err, textErr, binaryErr)
		if err != nil || !reflect.DeepEqual(fromText, it) || !reflect.DeepEqual(fromBinary, it) {
			t.Fatalf("%+v came back as %+v and %+v: %v", it, fromText, fromBinary, err)
		}
	})
}

func FuzzNumbersAgreeWithTheStandardReader(f *testing.F) {
	for _, seed := range []string{"[]", "[ ]", "[0,255,1234567,12345678]", "[ 1 , 2 ]", "[-0,1e3,0.1]", `[1,"2,3"]`,
		"[[1],2]", "[1e39]", "[01]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got wire.Numbers
		var want []float32
		ok := accepted(t, wire.Unmarshal(data, &got))
		valid := json.Unmarshal(data, &want) == nil && !bytes.Contains(data, []byte("null")) &&
			len(want) <= signature.MaxPoints
		if ok != valid || ok && !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
