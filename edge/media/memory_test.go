package media

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/semblance/semblance/edge/internal/testmedia"
)

// deepTIFF is a black picture of a million pixels, with four channels of 16 bits in one strip.
func deepTIFF() []byte {
	var strip bytes.Buffer
	packer := zlib.NewWriter(&strip)
	_, _ = packer.Write(make([]byte, 8_000_000)) // a buffer takes every write
	_ = packer.Close()
	tags := map[uint16]int{256: 1000, 257: 1000, 258: 16, 259: 8, 262: 2, 273: 8, 277: 4, 279: strip.Len(), 338: 2}
	return tiffOf(strip.Bytes(), tags)
}

func TestPicturesAllocateNoMoreThanTheyAskFor(t *testing.T) {
	tiff := deepTIFF()
	for _, data := range [][]byte{tiff, testmedia.Pipe(t, tiff, "convert - PNG64:-"),
		testmedia.Pipe(t, tiff, "convert - PNG24:-")} {
		found := formatOf(data, "")
		p, err := openPicture(data, found, signatureDetail)
		if err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = new(Extractor).decodePicture(t.Context(), data, found, detail{side: 8})
		runtime.ReadMemStats(&after)
		used := int(after.TotalAlloc - before.TotalAlloc)
		if err != nil || used > p.memory+1<<20 || p.memory > 8_000_000 {
			t.Errorf("%s asks for %d bytes, and takes %d: %v", found.name, p.memory, used, err)
		}
	}
}

func TestAPictureWaitsForMemoryThatOthersHold(t *testing.T) {
	path := testmedia.Write(t, filepath.Join(t.TempDir(), "a.tif"), deepTIFF())
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan error, 1)
		// More than there is, which must be granted too.
		_ = pixelMemory.spend(t.Context(), 2*pixelMemory.bytes, func() error {
			go func() {
				_, err := new(Extractor).readPicture(ctx, path, signatureDetail)
				result <- err
			}()
			synctest.Wait()
			cancel()
			if err := <-result; !errors.Is(err, context.Canceled) {
				t.Errorf("it did not wait: %v", err)
			}
			return nil
		})
	})
	if _, err := new(Extractor).ReadPicture(path); err != nil {
		t.Errorf("once the memory is free: %v", err)
	}
}
