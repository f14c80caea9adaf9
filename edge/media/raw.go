package media

import (
	"bytes"
	"errors"

	"github.com/semblance/semblance/edge/media/internal/jpegscan"
	"github.com/semblance/semblance/edge/media/internal/tiffscan"
)

var errNoPreview = errors.New("it holds no preview; a raw developer such as darktable or LibRaw can convert it")

// openRaw reads a camera's raw file by the preview that the camera developed.
func openRaw(data []byte, want detail) (picture, error) {
	// Most raw files are TIFF. Canon's CR3 keeps the same tags in a box.
	tags := data
	if _, inBox, ok := bytes.Cut(data[:min(len(data), 4096)], []byte("CMT1")); ok {
		tags = inBox
	}
	first, notTIFF := tiffscan.First(tags)
	preview := largestJPEG(data, first.SensorOffsets())
	if preview == nil {
		if notTIFF != nil || first.IsSensorData() {
			return picture{}, errNoPreview
		}
		return openPage(first) // a DNG may have only this small picture
	}
	p, err := openJPEG(preview, want)
	// A preview lies as the sensor did, and seldom has an orientation of its own.
	if orientation := first.Orientation(); orientation > 1 {
		p.turns = []int{orientation}
	}
	return p, err
}

// largestJPEG returns the file from the start of its largest ordinary JPEG in colour, or nil.
// Makers point to previews in a dozen ways, several of them secret, so the file is searched.
func largestJPEG(data []byte, sensorOffsets map[int]bool) (largest []byte) {
	const mostCandidates = 1 << 16
	at, mostPixels := 0, 0
	for range mostCandidates {
		skipped := bytes.Index(data[at:], []byte(jpegStart+"\xff"))
		if skipped < 0 {
			break
		}
		at += skipped
		frame, ok := jpegscan.Begins(data[at:])
		if ok && frame.Channels() == 3 && !sensorOffsets[at] && pixelCount(frame.Size) > mostPixels {
			largest = data[at:]
			mostPixels = pixelCount(frame.Size)
		}
		at += len(jpegStart)
	}
	return largest
}
