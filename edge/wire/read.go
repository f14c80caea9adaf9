package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/semblance/semblance/core/signature"
)

// Text reads r as UTF-8, or as what its byte-order mark says.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Unmarshal reads one JSON value. Its errors wrap [signature.ErrInvalid] and name the field.
func Unmarshal(data []byte, into any, options ...json.Options) error {
	if len(data) > maxObjects && bytes.Count(data, []byte("{")) > maxObjects {
		return signature.Invalid("input", "is past the limit of %d windows", signature.MaxWindows)
	}
	return explain(json.Unmarshal(data, into, options...))
}

// maxObjects is above the braces of any two valid items. An empty object takes forty
// times its text in memory, so they are counted before any is made.
const maxObjects = 2 * (2*signature.MaxWindows + signature.MaxMeta + signature.MaxID)

func explain(err error) error {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return signature.Invalid(fieldName(e.JSONPointer), "is not valid JSON: %v", e.Err)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(e.Err, signature.ErrInvalid):
		return e.Err
	case errors.Is(e.Err, json.ErrUnknownName):
		return signature.Invalid(fieldName(e.JSONPointer), "is not a known field")
	case e.GoType == reflect.TypeFor[[]byte]():
		return signature.Invalid(fieldName(e.JSONPointer), "must be a string in base64")
	case e.GoType == nil || e.Err != nil && e.GoType.Kind() != reflect.Int:
		return signature.Invalid(fieldName(e.JSONPointer), "%v", e.Err)
	}
	return signature.Invalid(fieldName(e.JSONPointer), "must be %s", cmp.Or(kindNames[e.GoType.Kind()], "an object"))
}

var kindNames = map[reflect.Kind]string{
	reflect.Int:     "a whole number",
	reflect.Float64: "a number",
	reflect.String:  "a string",
	reflect.Bool:    "true or false",
	reflect.Slice:   "an array",
}

// fieldName spells /points/0/1 as points[0][1].
func fieldName(pointer jsontext.Pointer) string {
	var name strings.Builder
	for token := range pointer.Tokens() {
		if strings.Trim(token, "0123456789") == "" {
			fmt.Fprintf(&name, "[%s]", token)
		} else {
			fmt.Fprintf(&name, ".%.64s", token)
		}
	}
	return cmp.Or(strings.TrimPrefix(name.String(), "."), "input")
}

// MaxLine is the limit in bytes of one line of JSON Lines.
const MaxLine = 256 << 20

// Line is one JSON value of several, with its number from 1. The next overwrites it.
type Line struct {
	Number int
	Text   []byte
}

// Lines yields the lines of JSON Lines that are not blank.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		lines := bufio.NewScanner(Text(r))
		lines.Buffer(nil, MaxLine)
		number := 1
		for ; lines.Scan(); number++ {
			text := bytes.TrimSpace(lines.Bytes())
			if len(text) > 0 && !yield(Line{number, text}, lines.Err()) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{Number: number}, signature.Invalid("input", "has a line past the limit of %d bytes", MaxLine))
		} else if err != nil {
			yield(Line{Number: number}, err)
		}
	}
}

// Values yields JSON values however they are laid out: one, several, or in an array.
// It cannot go on after an error.
func Values(r io.Reader) iter.Seq2[Line, error] { return values(Text(r)) }

func values(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		d := jsontext.NewDecoder(r)
		for number := 1; ; {
			kind := d.PeekKind()
			isOuterBracket := kind == ']' || kind == '[' && d.StackDepth() == 0
			if isOuterBracket {
				if _, err := d.ReadToken(); err == nil {
					continue
				}
			}
			text, err := d.ReadValue()
			if errors.Is(err, io.EOF) || !yield(Line{number, text}, explain(err)) || err != nil {
				return
			}
			number++
		}
	}
}

// ParseItem reads the JSON of an item or a bare signature.
func ParseItem(data []byte) (signature.Item, error) {
	var it Item
	if err := Unmarshal(data, &it); err != nil {
		return signature.Item{}, err
	}
	return it.Core()
}

// JSONItems yields the items among the [Values] of UTF-8 text.
func JSONItems(data []byte) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for value, err := range values(bytes.NewBuffer(data)) { // the decoder reads a Buffer in place
			var it signature.Item
			if err == nil {
				it, err = ParseItem(value.Text)
			}
			if !yield(it, err) {
				return
			}
		}
	}
}

// BinaryItems yields binary items that follow each other. It cannot go on after an error.
func BinaryItems(data []byte) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for len(data) > 0 {
			it, rest, err := signature.ReadItem(data)
			if err == nil {
				it, err = Clean(it)
			}
			if !yield(it, err) || err != nil {
				return
			}
			data = rest
		}
	}
}
