package output

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"regexp"
	"slices"
)

// StartsWith returns a test of whether the start of a file matches a pattern.
func StartsWith(pattern string) func(*bufio.Reader) bool {
	start := regexp.MustCompile("^" + pattern)
	return func(r *bufio.Reader) bool {
		head, _ := r.Peek(r.Size()) // a shorter file gives what it has
		return start.Match(head)
	}
}

// pngHeader is the size of a PNG's signature and IHDR chunk, which come first.
const pngHeader = 8 + 25

// PNG is the kind of the pictures that [File.WritePNG] writes for a command.
func PNG(command string) Kind {
	chunk := softwareChunk(command)
	return Kind{Command: command, Wrote: func(r *bufio.Reader) bool {
		head, err := r.Peek(pngHeader + len(chunk))
		return err == nil && bytes.HasSuffix(head, chunk)
	}}
}

// WritePNG writes a picture that names the command as its software, which tells it from a photo.
func (f File) WritePNG(picture image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	signed := slices.Insert(encoded.Bytes(), pngHeader, softwareChunk(f.kind.Command)...)
	return f.Write(func(w io.Writer) error {
		_, err := w.Write(signed)
		return err
	})
}

func softwareChunk(command string) []byte {
	text := "Software\x00semblance " + command
	typed := []byte("tEXt" + text)
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(text)))
	chunk = append(chunk, typed...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(typed))
}
