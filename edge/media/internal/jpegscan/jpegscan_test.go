package jpegscan_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"testing"

	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media/internal/jpegscan"
)

func sample(width, height int) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, testmedia.Scene(1, width, height), &jpeg.Options{Quality: 95})
	return file.Bytes()
}

func TestFullSizeAgreesWithGosDecoder(t *testing.T) {
	data := sample(70, 45)
	want, _ := jpeg.Decode(bytes.NewReader(data))
	got, err := jpegscan.Decode(data, 8)
	if err != nil || got.Bounds() != want.Bounds() {
		t.Fatal(err)
	}
	for i := range 70 * 45 {
		_, a, _, _ := got.At(i%70, i/70).RGBA()
		_, b, _, _ := want.At(i%70, i/70).RGBA()
		if max(a, b)-min(a, b) > 3<<8 {
			t.Fatalf("pixel %d: %d and %d", i, a>>8, b>>8)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample(20, 12), uint8(0))
	for i, options := range []string{"-arithmetic", "-progressive -restart 1", "-grayscale -optimize"} {
		f.Add(testmedia.Pipe(f, testmedia.Pipe(f, sample(20, 12), "djpeg"), "cjpeg "+options), uint8(3-i%2*3))
	}
	f.Fuzz(func(t *testing.T, data []byte, scale uint8) {
		frame, err := jpegscan.ReadFrame(data)
		if err != nil || frame.Size.X*frame.Size.Y > 1<<16 {
			return
		}
		eighths := 1 << (scale % 4)
		img, err := jpegscan.Decode(data, eighths)
		if err == nil && img.Bounds().Size() != frame.Size.Mul(eighths).Add(image.Pt(7, 7)).Div(8) {
			t.Errorf("%v from %+v", img.Bounds(), frame)
		}
	})
}

func ExampleDecode() {
	img, _ := jpegscan.Decode(sample(400, 300), 1)
	fmt.Println(img.Bounds())
	// Output: (0,0)-(50,38)
}
