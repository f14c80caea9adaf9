package fields

import (
	"errors"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/signature"
)

func TestAPatchIsMergedAsRFC7396Defines(t *testing.T) {
	for _, test := range [][3]string{
		{`{"x":1,"y":2}`, `{"x":3,"z":4}`, `{"x":3,"y":2,"z":4}`},
		{`{"x":1,"y":2}`, `{"x":null,"absent":null}`, `{"y":2}`},
		{`{"x":1}`, `{"x":null}`, ``},
		{``, `{"x":{"y":{"z":null},"w":1}}`, `{"x":{"y":{},"w":1}}`},
		{`{"x":{"y":1,"z":2}}`, `{"x":{"y":null,"w":[{"v":null}]}}`, `{"x":{"z":2,"w":[{"v":null}]}}`},
		{`{"x":[1,2],"y":null}`, ` { "x" : {"a":1} } `, `{"x":{"a":1},"y":null}`},
		{`{"é":1,"big":12345678901234567890}`, `{"\u00e9":2}`, `{"é":2,"big":12345678901234567890}`},
	} {
		if got, err := Merge([]byte(test[0]), []byte(test[1])); err != nil || string(got) != test[2] {
			t.Errorf("%s with %s: got %s (%v), want %s", test[0], test[1], got, err, test[2])
		}
	}
	for _, patch := range []string{``, `null`, `[]`, `{"a":}`,
		strings.Repeat(`{"a":`, 65) + "1" + strings.Repeat("}", 65)} {
		if _, err := Merge(nil, []byte(patch)); !errors.Is(err, signature.ErrInvalid) {
			t.Errorf("%.20s: %v", patch, err)
		}
	}
}
