package media

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// format is a kind of file: how it is recognised, and what reads it.
type format struct {
	name string
	// A file is of the format if mimetype gives it one of the types, or it begins with one of the
	// magics, in which ? stands for any byte. Failing all that, its extension tells.
	types      string
	magics     []string
	extensions string

	// open reads a picture in this process. What that cannot read, ffmpeg's demuxer may.
	open    func(data []byte, want detail) (picture, error)
	demuxer string
	// needs says what would read a picture that neither of those does.
	needs string

	// lossless and holdsMore are as in [File.IsLossless] and [File.HoldsMore].
	lossless, holdsMore bool
}

const (
	withImageMagick = "a conversion to PNG or JPEG, which ImageMagick can make"
	rawExtensions   = ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .iiq .k25 .kdc .mef .mos .mrw .nef .nrw .orf .pef " +
		".raf .rw2 .rwl .sr2 .srf .srw .x3f"
)

var (
	rawFormat = format{
		name: "a camera's raw file", open: openRaw, extensions: rawExtensions, holdsMore: true,
		magics: []string{
			"FUJIFILMCCD-RAW", "II*\x00????CR\x02", "????ftypcrx ", "II????HEAPCCDR", "IIRO", "IIRS", "MMOR",
			"IIU\x00", "\x00MRM", "FOVb",
		},
	}
	tiffFormat = format{
		name: "TIFF", types: "image/tiff", magics: []string{"II+\x00\x08", "MM\x00+\x00\x08"},
		open: openTIFF, demuxer: "tiff_pipe", needs: withImageMagick, lossless: true,
	}
)

var pictureFormats = []*format{
	&rawFormat,
	&tiffFormat,
	{name: "JPEG-LS", magics: []string{"\xff\xd8\xff\xf7"}, demuxer: "jpegls_pipe"},
	{name: "JPEG", types: "image/jpeg", open: openJPEG, demuxer: "jpeg_pipe"},
	{name: "PNG", types: "image/png image/apng", open: openPNG, lossless: true},
	{name: "GIF", types: "image/gif", open: openGIF},
	{name: "WebP", types: "image/webp", open: openWebP},
	{name: "BMP", types: "image/bmp", open: openBMP, demuxer: "bmp_pipe", lossless: true},
	{name: "AVIF", types: "image/avif", open: openAVIF},
	{name: "HEIC", types: "image/heic image/heif image/heic-sequence image/heif-sequence", open: openHEIC},

	{name: "JPEG XL", types: "image/jxl", demuxer: "jpegxl_pipe", needs: "an ffmpeg built with libjxl"},
	{name: "SVG", types: "image/svg+xml", demuxer: "svg_pipe", needs: "an ffmpeg built with librsvg", holdsMore: true},
	{
		name: "Radiance HDR", types: "image/vnd.radiance", demuxer: "hdr_pipe", needs: "ffmpeg 6 or later",
		holdsMore: true,
	},
	{name: "JPEG 2000", types: "image/jp2 image/jpx", magics: []string{"\xff\x4f\xff\x51"}, demuxer: "j2k_pipe"},
	{name: "Photoshop", types: "image/vnd.adobe.photoshop", demuxer: "psd_pipe", holdsMore: true},
	{
		name: "Netpbm", demuxer: "pam_pipe", extensions: ".pbm .pgm .ppm .pnm .pam",
		magics: []string{"P4\n", "P5\n", "P6\n", "P5 ", "P6 ", "P7\nWIDTH"},
		types: "image/x-portable-bitmap image/x-portable-graymap image/x-portable-pixmap " +
			"image/x-portable-arbitrarymap",
	},
	{name: "a portable float map", magics: []string{"PF\n", "Pf\n"}, demuxer: "pfm_pipe"},
	{name: "a portable half map", magics: []string{"PH\n", "Ph\n"}, demuxer: "phm_pipe"},
	{name: "XPM", types: "image/x-xpixmap", demuxer: "xpm_pipe"},
	{name: "QOI", magics: []string{"qoif"}, demuxer: "qoi_pipe"},
	{name: "OpenEXR", magics: []string{"v/1\x01"}, demuxer: "exr_pipe", holdsMore: true},
	{name: "DPX", magics: []string{"SDPX", "XPDS"}, demuxer: "dpx_pipe"},
	{name: "DDS", magics: []string{"DDS |\x00"}, demuxer: "dds_pipe"},
	{name: "SGI", magics: []string{"\x01\xda\x00?\x00", "\x01\xda\x01?\x00"}, demuxer: "sgi_pipe"},
	{name: "Sun raster", magics: []string{"\x59\xa6\x6a\x95"}, demuxer: "sunrast_pipe"},
	{name: "PCX", magics: []string{"\x0a\x05\x01?\x00\x00\x00\x00"}, extensions: ".pcx", demuxer: "pcx_pipe"},
	{name: "XWD", magics: []string{"\x00\x00??\x00\x00\x00\x07\x00\x00\x00\x02"}, demuxer: "xwd_pipe"},
	{name: "FITS", types: "application/fits", demuxer: "fits", holdsMore: true},
	{name: "ILBM", magics: []string{"FORM????ILBM", "FORM????PBM "}, demuxer: "iff"},
	{name: "PICT", extensions: ".pict .pct", demuxer: "qdraw_pipe"},
	{name: "Photo CD", magics: []string{strings.Repeat("?", 2048) + "PCD_IPI"}, demuxer: "photocd_pipe"},
	{name: "TGA", extensions: ".tga", demuxer: "image2"},
	{
		name: "an icon", magics: []string{"\x00\x00\x01\x00?\x00????\x01\x00?\x00"}, extensions: ".ico",
		demuxer: "ico", holdsMore: true,
	},

	{name: "GIMP's XCF", types: "image/x-xcf", needs: "an export from GIMP"},
	{name: "Cineon", magics: []string{"\x80\x2a\x5f\xd7", "\xd7\x5f\x2a\x80"}, needs: withImageMagick},
	{name: "JPEG XR", types: "image/jxr", needs: "a conversion, which jxrlib's JxrDecApp can make"},
	{name: "JPEG XS", types: "image/jxs", needs: "a conversion, which SVT-JPEG-XS can make"},
	{name: "BPG", types: "image/bpg", needs: "a conversion, which libbpg's bpgdec can make"},
	{name: "an Apple icon", types: "image/x-icns", needs: "a conversion, which sips or icns2png can make"},
}

// otherStreams is the sound and video that mimetype does not know. ffprobe tells the rest.
var otherStreams = format{
	magics: []string{
		// Sound. The first is AC-3 or E-AC-3.
		"\x0b\x77", "\x7f\xfe\x80\x01", "\xff\x1f\x00\xe8", "DTSHDHDR", "????\xf8\x72\x6f", "TTA1", "wvpk", "tBaK",
		"ajkg", "caff", "DSD \x1c", "FRM8", "riff.\x91", "BW64", "RIFX????WAVE", "RIFF????XWMA", "FORM????AIFC",
		"FORM????8SVX", "MP+", ".SoX", "XoS.", "NIST_1A", "MMMD", "ea3\x03", "TWIN", "qoaf", ".ra\xfd", "\x64\xa3?\x00",
		"STRM\x00", "VAGp", "RSTM", "FSB3", "FSB4", "SCHl", "\xc0\xde\xc2", "\x72\xf8\x1f\x4e", "Extended Module:",
		// Video. The last are bare streams of H.264, HEVC and AV1.
		"YUV4MPEG2", "DKIF", "nut/multimedia", "\x06\x0e\x2b\x34\x02\x05\x01\x01", ".RMF", "NSVf", "NSVs", "BIK",
		"SMK2", "SMK4", "FILM\x00", "THP\x00", "Interplay MVE",
		"BBCD", "\x1f\x07\x00", "\xb7\xd8\x00\x20", "DHAV", "\x00\x00\x00\x01\x67", "\x00\x00\x00\x01\x27",
		"\x00\x00\x00\x01\x09", "\x00\x00\x00\x01\x40\x01", "\x00\x00\x00\x01\x46\x01", "\x12\x00\x0a",
	},
	extensions: ".eac3 .ec3 .ac4 .dts .dtshd .thd .mlp .tta .tak .shn .ape .mpc .mp2 .mpa .mka .spx .amr .awb .gsm " +
		".g722 .g729 .aptx .sbc .adx .dfpwm .dsf .dff .w64 .aifc .voc .oma .aa3 .ra .qcp .xwma .loas .latm .s3m .xm " +
		".mts .m2t .vob .m2v .m1v .mxf .gxf .nut .ivf .obu .dv .rmvb .wtv .asf .f4v .3g2 .ogm .divx .bik .roq .fli " +
		".flc .h261 .h263 .h264 .264 .h265 .265 .hevc .vvc .vc1 .drc .dnxhd .dav .apm .aud .rso .tco .lbc .tun",
}

// hasMagic reports whether a file begins as those of the format do.
func (f *format) hasMagic(head []byte) bool {
	return slices.ContainsFunc(f.magics, func(magic string) bool {
		for i := range len(magic) {
			if i >= len(head) || magic[i] != '?' && magic[i] != head[i] {
				return false
			}
		}
		return true
	})
}

// listed reports whether a word is in a list of them, which are separated by spaces.
func listed(word, list string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// isUnknown reports a type that says nothing of a file but that it is binary. mimetype takes
// any file that begins with a 1 or a 2 in the right place for an icon.
func isUnknown(mime string) bool { return mime == "application/octet-stream" || mime == "image/x-icon" }

// formatOf returns the format of a picture's file, which may be given only its start. For other
// content it returns a format that nothing reads, and whose name is empty.
func formatOf(head []byte, path string) *format {
	mime := mimetype.Detect(head).String()
	extension := extensionOf(path)
	for _, f := range pictureFormats {
		if !listed(mime, f.types) && (strings.HasPrefix(mime, "text/") || !f.hasMagic(head)) {
			continue
		}
		if f == &tiffFormat && listed(extension, rawExtensions) {
			return &rawFormat
		}
		return f
	}
	for _, f := range pictureFormats {
		if isUnknown(mime) && listed(extension, f.extensions) {
			return f
		}
	}
	return &format{types: mime}
}

func (f *format) isPicture() bool { return f.name != "" }

// unreadable is the error for a file of the format that nothing here reads.
func (f *format) unreadable() error {
	switch {
	case !f.isPicture():
		return fmt.Errorf("not a picture in a known format: the content looks like %s", f.types)
	case f.needs == "":
		return fmt.Errorf("it is %s, which needs a newer or fuller build of ffmpeg", f.name)
	}
	return fmt.Errorf("it is %s, which needs %s", f.name, f.needs)
}
