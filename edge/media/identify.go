package media

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"os"
	"strings"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media/internal/ffmpeg"
	"github.com/semblance/semblance/internal/animation"
)

// ErrNotMedia means that a file is no picture, sound or video, and is not named as one.
var ErrNotMedia = errors.New("not a picture, sound or video in a known format")

// File is a file whose kind is known. An animated GIF, WebP or PNG is a video.
type File struct {
	Kind     profile.Media
	path     string
	animated bool
	// format is nil unless the file is a picture or an animation.
	format *format
	// header is nil until the file has been probed.
	header *ffmpeg.Header
}

// Is reports whether the file belongs among items of a kind. An animation belongs among pictures
// too, where its first frame stands for it.
func (f File) Is(kind profile.Media) bool {
	return kind == f.Kind || kind == profile.Image && f.animated
}

// Serves reports whether profiles of a kind can take the file. Beyond [File.Is], one for sound
// takes a video's soundtrack, and one for video takes a still picture, as a query for its time.
func (f File) Serves(kind profile.Media) bool {
	soundtrack := kind == profile.Audio && f.Kind == profile.Video && !f.animated
	still := kind == profile.Video && f.Kind == profile.Image
	return f.Is(kind) || soundtrack || still
}

const (
	// A file with one of these extensions is taken to be meant as media, whatever it holds.
	pictureExtensions = ".jpg .jpeg .jpe .jfif .png .apng .gif .webp .tif .tiff .bmp .avif .heic .heif .jxl .jp2"
	streamExtensions  = ".mp3 .wav .flac .ogg .oga .opus .m4a .m4b .aac .aif .aiff .wma .caf .ac3 .wv " +
		".mp4 .m4v .mov .webm .mkv .avi .wmv .flv .mpg .mpeg .m2ts .3gp .ogv .y4m"

	soundTypes = "audio/mpeg audio/wav audio/flac"
	// Scores and playlists are named as sound, but hold none.
	silentTypes = "audio/midi application/vnd.apple.mpegurl"
)

// Identify tells what kind of media a file holds. A file that is named as media, but
// holds none, gets an error other than [ErrNotMedia]. Only a file that looks like media, by its
// start or its name, is shown to ffprobe, so others cost one short read.
func Identify(ctx context.Context, path string) (File, error) {
	head, err := readHead(path)
	if err != nil {
		return File{}, err
	}
	extension := extensionOf(path)
	found := formatOf(head, path)
	mime := found.types
	switch {
	case len(head) == 0 && listed(extension, pictureExtensions+" "+streamExtensions):
		return File{}, errors.New("the file is empty")
	case found.isPicture():
		return identifyPicture(ctx, path, head, found)
	case listed(mime, soundTypes), bytes.HasPrefix(head, []byte("RF64")):
		return File{Kind: profile.Audio, path: path}, nil
	case listed(mime, silentTypes):
		return File{}, ErrNotMedia
	case listed(extension, streamExtensions), looksLikeStreams(head, mime, extension):
		return identifyByStreams(ctx, path)
	case listed(extension, pictureExtensions):
		return File{}, found.unreadable()
	}
	return File{}, ErrNotMedia
}

func readHead(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 4096))
}

// identifyPicture tells a still from an animation. A damaged file is a still, whose decoder will
// say what is wrong with it.
func identifyPicture(ctx context.Context, path string, head []byte, found *format) (File, error) {
	animated, err := animation.Is(head)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = withFile(ctx, path, func(data []byte) error {
			animated, _ = animation.Is(data)
			return nil
		})
	}
	if animated {
		return File{Kind: profile.Video, path: path, animated: true, format: found}, nil
	}
	return File{Kind: profile.Image, path: path, format: found}, err
}

func looksLikeStreams(head []byte, mime, extension string) bool {
	switch {
	case strings.HasPrefix(mime, "video/"), strings.HasPrefix(mime, "audio/"), isTransportStream(head):
		return true
	case isUnknown(mime):
		return otherStreams.hasMagic(head) || listed(extension, otherStreams.extensions)
	}
	return listed(mime, "application/ogg application/vnd.rn-realmedia-vbr application/x-shockwave-flash")
}

// isTransportStream finds MPEG-TS, which mimetype does not know, by its packets' sync bytes.
// Blu-ray's form has four bytes before each packet.
func isTransportStream(head []byte) bool {
	const syncByte, packetSize, fewestPackets = 0x47, 188, 11
	for _, lead := range []int{0, 4} {
		var firsts []byte
		for at := lead; at < len(head); at += lead + packetSize {
			firsts = append(firsts, head[at])
		}
		if len(firsts) >= fewestPackets && bytes.Count(firsts, []byte{syncByte}) == len(firsts) {
			return true
		}
	}
	return false
}

func identifyByStreams(ctx context.Context, path string) (File, error) {
	f := File{path: path}
	if err := f.probe(ctx); err != nil {
		return File{}, err
	}
	for _, kind := range []profile.Media{profile.Video, profile.Audio} {
		if f.header.First(kind) != nil {
			f.Kind = kind
			return f, nil
		}
	}
	return File{}, errors.New("the file holds neither video nor sound")
}

// probe reads f's header, unless that has been done.
func (f *File) probe(ctx context.Context) (err error) {
	if f.header == nil {
		f.header, err = ffmpeg.Probe(ctx, ffmpeg.Input{Path: f.path})
	}
	return err
}

// Size returns the width and height of a picture or video when it is upright, and zero for a
// sound. It reads headers, and decodes only a still that needs ffmpeg.
func (f File) Size(ctx context.Context) (size image.Point, err error) {
	if f.Is(profile.Image) {
		return pictureSize(ctx, f.path)
	}
	if f.Kind != profile.Video {
		return image.Point{}, nil
	}
	stream, err := f.videoStream(ctx)
	if err != nil {
		return image.Point{}, err
	}
	return stream.UprightSize(), nil
}
