// Package testmedia makes pictures and files for the tests of edge.
package testmedia

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Scene returns a picture of overlapping shaded, striped discs, which differs with the seed.
func Scene(seed uint64, width, height int) *image.NRGBA {
	random := rand.New(rand.NewPCG(seed, 7))
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	randomColour := func() [3]float64 { return [3]float64{random.Float64(), random.Float64(), random.Float64()} }
	tint := randomColour()
	for disc := range 24 {
		centreX, centreY := random.Float64()*float64(width), random.Float64()*float64(height)
		radius := (0.08 + 0.2*random.Float64()) * float64(width)
		if disc == 0 { // the background
			radius = 4 * float64(width+height)
		}
		frequencyX, frequencyY := random.NormFloat64()*40/float64(width), random.NormFloat64()*40/float64(width)
		own := randomColour()
		for y := max(0, int(centreY-radius)); y < min(height, int(centreY+radius)); y++ {
			halfChord := math.Sqrt(max(0, radius*radius-(float64(y)-centreY)*(float64(y)-centreY)))
			for x := max(0, int(centreX-halfChord)); x < min(width, int(centreX+halfChord)); x++ {
				stripe := 25 * math.Sin(frequencyX*float64(x)+frequencyY*float64(y))
				level := func(c int) uint8 { return uint8(30 + 80*tint[c] + 115*own[c] + stripe) }
				img.SetNRGBA(x, y, color.NRGBA{level(0), level(1), level(2), 255})
			}
		}
	}
	return img
}

// Write saves bytes, making the folders above them, and returns the path.
func Write(t testing.TB, path string, data []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// PNG encodes a picture.
func PNG(img image.Image) []byte {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// Pipe runs a command, whose words are separated by spaces, on some bytes.
func Pipe(t testing.TB, input []byte, command string) []byte {
	t.Helper()
	words := strings.Fields(command)
	program := exec.CommandContext(t.Context(), words[0], words[1:]...)
	var complaints bytes.Buffer
	program.Stdin = bytes.NewReader(input)
	program.Stderr = &complaints
	output, err := program.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", command, err, &complaints)
	}
	return output
}

// Read returns the bytes of a file.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Make runs a command on some bytes, with the path of a new file joined to its end, and returns the path.
func Make(t testing.TB, input []byte, command, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Pipe(t, input, command+path)
	return path
}
