package media

import (
	"image"
	"testing"

	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media/internal/colour"
)

var hdrTransfers = map[string]byte{"smpte2084": 16, "arib-std-b67": 18}

// toHDR is ffmpeg's options for the same light in HDR, with white at 203 nits. zimg converts it.
func toHDR(from, transfer, matrix string) string {
	return "-vf format=gbrp,zscale=tin=" + from + ":pin=bt709:min=gbr:rin=pc:m=gbr:p=bt709:t=linear:npl=203," +
		"format=gbrpf32le,zscale=p=bt2020:t=" + transfer + ":m=" + matrix + ":npl=203 " +
		"-color_primaries bt2020 -color_trc " + transfer + " "
}

const tenBits = "-pix_fmt yuv444p10le -colorspace bt2020nc "

// hdrTolerance allows for zimg, which applies HLG's system gamma to each channel and not to luminance.
func hdrTolerance(transfer string) float64 {
	if transfer == "arib-std-b67" {
		return 4
	}
	return 2
}

func TestHDRStillsMatchTheirOrdinaryVersion(t *testing.T) {
	scene := testmedia.Scene(1, 96, 64)
	for transfer, number := range hdrTransfers {
		asRGB := "ffmpeg -i - " + toHDR("iec61966-2-1", transfer, "gbr") + "-pix_fmt rgb48 "
		asPlanes := "ffmpeg -i - " + toHDR("iec61966-2-1", transfer, "2020_ncl") + tenBits
		png := testmedia.Pipe(t, testmedia.PNG(scene), asRGB+"-c:v png -f image2pipe -")
		expectPicture(t, withChunk(png, "cICP", 4, []byte{9, number, 0, 1}), scene, hdrTolerance(transfer))
		for name, command := range map[string]string{"a.avif": asPlanes + "-crf 4 -cpu-used 8 ",
			"a.jxl": asRGB + "-distance 0 "} {
			expectFile(t, testmedia.Make(t, testmedia.PNG(scene), command, name), scene, hdrTolerance(transfer))
		}
	}
}

func TestHDRVideoMatchesItsOrdinaryVersion(t *testing.T) {
	scene := testmedia.Scene(1, 128, 72)
	for transfer := range hdrTransfers {
		command := "ffmpeg -i - " + toHDR("bt709", transfer, "2020_ncl") + tenBits + "-c:v ffv1 "
		path := testmedia.Make(t, testmedia.PNG(scene), command, "a.mkv")
		var frame *image.NRGBA
		_, err := VideoFrames(t.Context(), path, func(next *image.NRGBA, _ float64) error {
			frame = colour.NRGBA(imaging.Clone(next))
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if d := difference(t, frame, scene); d > hdrTolerance(transfer) {
			t.Errorf("%s differs by %.2f levels", transfer, d)
		}
	}
}

func TestHighlightsAreNotClipped(t *testing.T) {
	// In PQ, 148 is 203 nits, and 192 is 1,000.
	ramp := &image.Gray{Pix: []byte{0, 148, 160, 192}, Stride: 4, Rect: image.Rect(0, 0, 4, 1)}
	img, err := new(Extractor).DecodePicture(withChunk(testmedia.PNG(ramp), "cICP", 4, []byte{9, 16, 0, 1}))
	if err != nil {
		t.Fatal(err)
	}
	black, white, brighter, brightest := img.Pix[0], img.Pix[4], img.Pix[8], img.Pix[12]
	if black != 0 || white < 240 || brighter <= white || brightest <= brighter {
		t.Errorf("the levels are %d, %d, %d and %d", black, white, brighter, brightest)
	}
}
