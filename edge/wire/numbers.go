package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"

	"github.com/semblance/semblance/core/signature"
)

// Numbers is an array of numbers. Unlike a []float32 it refuses null, which is how
// JavaScript writes NaN.
type Numbers []float32

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. The decoder checks the array as
// a whole, which is much quicker than number by number.
func (n *Numbers) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	array, err := d.ReadValue()
	if err != nil {
		return err
	}
	if array.Kind() != '[' {
		return errors.New("must be an array of numbers")
	}
	rest := bytes.TrimSpace(array[1 : len(array)-1])
	count := bytes.Count(rest, []byte(",")) + 1
	if count > signature.MaxPoints {
		return fmt.Errorf("is past the limit of %d points, or %d dimensions", signature.MaxPoints, signature.MaxDims)
	}
	*n = make(Numbers, 0, count)
	for len(rest) > 0 {
		// Signatures of media hold only small whole numbers, which need no general parser.
		whole, digits := leadingDigits(rest)
		if digits == len(rest) || digits > 0 && rest[digits] == ',' {
			*n = append(*n, float32(whole))
			rest = rest[min(digits+1, len(rest)):]
			continue
		}
		var text []byte
		text, rest, _ = bytes.Cut(rest, []byte(","))
		text = bytes.TrimSpace(text)
		x, err := strconv.ParseFloat(string(text), 32)
		if err != nil {
			return &json.SemanticError{
				JSONPointer: d.StackPointer().AppendToken(strconv.Itoa(len(*n))),
				Err:         fmt.Errorf("is %.40s; it must be a number within ±%g", text, signature.MaxValue),
			}
		}
		*n = append(*n, float32(x))
	}
	return nil
}

// leadingDigits reads no more digits than a float32 holds exactly.
func leadingDigits(text []byte) (value, digits int) {
	for digits < min(len(text), 7) && '0' <= text[digits] && text[digits] <= '9' {
		value = 10*value + int(text[digits]-'0')
		digits++
	}
	return value, digits
}

// Points is the rows of a signature. It refuses too many before it has read them all.
type Points []Numbers

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (p *Points) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	*p = Points{}
	return readArray(d, func() error {
		var row Numbers
		if err := row.UnmarshalJSONFrom(d); err != nil {
			return err
		}
		if len(row) == 0 {
			return errors.New("has no dimensions")
		}
		if len(*p) == signature.MaxPoints {
			return fmt.Errorf("is past the limit of %d points", signature.MaxPoints)
		}
		*p = append(*p, row)
		return nil
	})
}

// readArray calls element to read each value of an array. Null has none.
func readArray(d *jsontext.Decoder, element func() error) error {
	token, err := d.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if token.Kind() != '[' {
		return errors.New("must be an array")
	}
	for d.PeekKind() != ']' {
		if err := element(); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// Rows returns rows of numbers as core takes them.
func Rows(rows []Numbers) [][]float32 {
	plain := make([][]float32, len(rows))
	for i, row := range rows {
		plain[i] = row
	}
	return plain
}
