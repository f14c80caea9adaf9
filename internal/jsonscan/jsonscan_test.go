package jsonscan

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

const sample = `{"a\u00e9\n": [1, -0.5e+3, "x\ud83d\ude00\\", true, null, {}], "b": {"c": false}, "d": "\ud800z", "e":10}`

func TestDamagedTextIsJudgedAsTheStandardLibraryJudgesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const marks = `{}[]",:\-+.eE01u tn`
	accepted := 0
	for range 20000 {
		text := []byte(sample)
		for range 1 + random.IntN(2) {
			text[random.IntN(len(text))] = marks[random.IntN(len(marks))]
		}
		value, valid := Parse(text)
		if valid != json.Valid(text) {
			t.Fatalf("%s: valid is %v", text, valid)
		}
		var want map[string]json.RawMessage
		if json.Unmarshal(text, &want) != nil {
			continue
		}
		accepted++
		got := map[string]Value{}
		for name, member := range value.Members() {
			got[string(name)] = member
		}
		for name, raw := range want {
			var said string
			if string(got[name]) != string(raw) ||
				json.Unmarshal(raw, &said) == nil && said != string(got[name].Text()) {
				t.Fatalf("%s: %q is %s", text, name, got[name])
			}
		}
	}
	if accepted < 100 {
		t.Errorf("only %d texts were valid", accepted)
	}
}
