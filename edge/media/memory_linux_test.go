package media

import (
	"bytes"
	"compress/zlib"
	"hash/crc32"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/semblance/semblance/edge/internal/testmedia"
)

// BenchmarkEightHugePictures reads pictures of 100 megapixels all at once, and reports the
// process's peak of resident memory.
func BenchmarkEightHugePictures(b *testing.B) {
	const side = 10_000
	blackRows := func(rowSize int) []byte {
		var packed bytes.Buffer
		packer := zlib.NewWriter(&packed)
		row := make([]byte, rowSize)
		for range side {
			_, _ = packer.Write(row) // a buffer takes every write
		}
		_ = packer.Close()
		return packed.Bytes()
	}
	chunk := func(name string, values ...any) []byte {
		named := bigEndian(name, bigEndian(values...))
		return bigEndian(uint32(len(named)-len(name)), named, crc32.ChecksumIEEE(named))
	}
	var paths []string
	for _, depth := range []int{8, 16} {
		rowSize := side * 3 * depth / 8
		strip := blackRows(rowSize)
		tiff := tiffOf(strip, map[uint16]int{256: side, 257: side, 258: depth, 259: 8, 262: 2, 273: 8, 277: 3})
		header := chunk("IHDR", uint32(side), uint32(side), []byte{byte(depth), 2, 0, 0, 0})
		png := bigEndian("\x89PNG\r\n\x1a\n", header, chunk("IDAT", blackRows(1+rowSize)), chunk("IEND"))
		for _, file := range [][]byte{tiff, png, tiff, png} {
			paths = append(paths, testmedia.Write(b, filepath.Join(b.TempDir(), "picture"), file))
		}
	}
	for b.Loop() {
		var readers sync.WaitGroup
		for _, path := range paths {
			readers.Go(func() {
				if _, err := new(Extractor).ReadPicture(path); err != nil {
					b.Error(err)
				}
			})
		}
		readers.Wait()
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
}
