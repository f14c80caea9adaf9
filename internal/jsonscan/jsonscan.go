// Package jsonscan walks JSON text without building values from it. The core reads items'
// metadata with it, because encoding/json would add 0.6 MB to every page's download.
package jsonscan

import (
	"bytes"
	"iter"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Value is the text of one JSON value, with no space around it.
type Value []byte

// maxDepth is the limit of encoding/json, so that both accept the same text.
const maxDepth = 10000

// Parse returns the one value in some text, and whether the text is well formed.
func Parse(text []byte) (Value, bool) {
	value, rest := cut(text, 0)
	return value, value != nil && len(skipSpace(rest)) == 0
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return bytes.HasPrefix(v, []byte("{")) }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return bytes.HasPrefix(v, []byte("[")) }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return bytes.HasPrefix(v, []byte(`"`)) }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return len(v) > 0 && (v[0] == '-' || isDigit(v[0])) }

// Members yields the name and value of each member of an object, and nothing for other values.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if v.IsObject() {
			walk(v, 0, func(name, value Value) bool { return yield(name.Text(), value) })
		}
	}
}

// QuotedMembers is Members with each name as it is written.
func (v Value) QuotedMembers() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if v.IsObject() {
			walk(v, 0, yield)
		}
	}
}

// Elements yields the elements of an array. It yields any other value as it is.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			yield(v)
			return
		}
		walk(v, 0, func(_, element Value) bool { return yield(element) })
	}
}

// Text returns what a string says. It may share memory with v.
func (v Value) Text() []byte {
	if !v.IsString() {
		return nil
	}
	rest := v[1 : len(v)-1]
	var text []byte
	for {
		before, escape, found := bytes.Cut(rest, []byte(`\`))
		if !found && text == nil {
			return rest
		}
		text = append(text, before...)
		if !found {
			return text
		}
		char, length := unescape(escape)
		text = utf8.AppendRune(text, char)
		rest = escape[length:]
	}
}

// unescape reads what follows a backslash. The length is 0 if that is no escape.
func unescape(escape []byte) (char rune, length int) {
	if len(escape) == 0 {
		return 0, 0
	}
	if at := bytes.IndexByte([]byte(`"\/bfnrt`), escape[0]); at >= 0 {
		return rune("\"\\/\b\f\n\r\t"[at]), 1
	}
	if len(escape) < 5 || escape[0] != 'u' {
		return 0, 0
	}
	code, err := strconv.ParseUint(string(escape[1:5]), 16, 16)
	if err != nil {
		return 0, 0
	}
	if len(escape) >= 11 && string(escape[5:7]) == `\u` {
		second, _ := strconv.ParseUint(string(escape[7:11]), 16, 16) // 0 completes no pair
		if pair := utf16.DecodeRune(rune(code), rune(second)); pair != utf8.RuneError {
			return pair, 11
		}
	}
	return rune(code), 5
}

// cut splits the first value from the text after it. The value is nil if it is malformed.
func cut(text []byte, depth int) (value Value, rest []byte) {
	value = skipSpace(text)
	var length int
	switch {
	case value.IsObject() || value.IsArray():
		length = walk(value, depth, func(_, _ Value) bool { return true })
	case value.IsString():
		length = stringLength(value)
	case value.IsNumber():
		length = numberLength(value)
	case bytes.HasPrefix(value, []byte("true")) || bytes.HasPrefix(value, []byte("null")):
		length = 4
	case bytes.HasPrefix(value, []byte("false")):
		length = 5
	}
	if length == 0 {
		return nil, nil
	}
	return value[:length], value[length:]
}

// walk visits the contents of the object or array that begins the text. It returns its
// length, or 0 if it is malformed or visit ends the walk.
func walk(text Value, depth int, visit func(name, value Value) bool) int {
	closing := byte(']')
	if text.IsObject() {
		closing = '}'
	}
	rest, ended := skip(text[1:], closing)
	for !ended {
		var name, value Value
		var separated bool
		if text.IsObject() {
			name, rest = cut(rest, maxDepth) // a name has nothing inside it
			rest, separated = skip(rest, ':')
			if !name.IsString() || !separated {
				return 0
			}
		}
		if depth < maxDepth {
			value, rest = cut(rest, depth+1)
		}
		if value == nil || !visit(name, value) {
			return 0
		}
		rest, separated = skip(rest, ',')
		if !separated {
			rest, ended = skip(rest, closing)
		}
		if !separated && !ended {
			return 0
		}
	}
	return len(text) - len(rest)
}

func stringLength(text []byte) int {
	for at := 1; at < len(text) && text[at] >= ' '; at++ {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			_, length := unescape(text[at+1:])
			if length == 0 {
				return 0
			}
			at += length
		}
	}
	return 0
}

func numberLength(text []byte) int {
	whole := bytes.TrimPrefix(text, []byte("-"))
	rest, valid := skipDigits(whole)
	if valid && whole[0] == '0' {
		rest = whole[1:]
	}
	if valid && len(rest) > 0 && rest[0] == '.' {
		rest, valid = skipDigits(rest[1:])
	}
	if valid && len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		rest = rest[1:]
		if rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, valid = skipDigits(rest)
	}
	if !valid {
		return 0
	}
	return len(text) - len(rest)
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func skipDigits(text []byte) (rest []byte, found bool) {
	for len(text) > 0 && isDigit(text[0]) {
		text, found = text[1:], true
	}
	return text, found
}

// skip passes over space, and then over a character if it is there.
func skip(text []byte, char byte) (rest []byte, found bool) {
	text = skipSpace(text)
	if len(text) > 0 && text[0] == char {
		return text[1:], true
	}
	return text, false
}

func skipSpace(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\n' || text[0] == '\r' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}
