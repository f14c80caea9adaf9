package fields

import "testing"

func TestValuesWithOneHashAreToldApart(t *testing.T) {
	// A name and a spelling are hashed with a byte between them, which a Go caller's text may hold too.
	stored := Of([]byte("{\"a\":\"b\xff\\\"c\"}"))
	matcher, err := NewMatcher(map[string][]any{"a\xff\"b": {"c"}})
	if err != nil || len(stored) != 1 || stored[0].Hash() != matcher[0].Hashes[0] {
		t.Fatalf("the hashes do not collide: %v %v", stored, err)
	}
	if !matcher.MayAdmit(Summary(stored...)) || matcher.Admits([]byte("{\"a\":\"b\xff\\\"c\"}")) {
		t.Error("the summary should let the item through, and its metadata should not")
	}
}

func TestANumberHasOneSpellingHoweverItIsWritten(t *testing.T) {
	for written, want := range map[string]string{
		"1.50": "1.5", "15e-1": "1.5", "1e2": "100", "-0.0": "0", "1e21": "1e+21", "0.0000001": "1e-7",
		"12345678901234567890": "12345678901234567890",
	} {
		if got := Of([]byte(`{"a":` + written + `}`)); len(got) != 1 || got[0].Spelling != want {
			t.Errorf("%s is spelt %v, not %s", written, got, want)
		}
	}
}
