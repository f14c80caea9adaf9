package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/semblance/semblance/core/profile"
)

// ErrNotMedia means that a file is no picture, sound or video, and is not named as one.
var ErrNotMedia = errors.New("not a picture, sound or video in a known format")

// File is a file whose kind is known.
type File struct {
	Kind profile.Media
	path string
	// header is nil until the file has been probed.
	header *header
}

var (
	pictureExtensions = strings.Fields(".jpg .jpeg .jpe .jfif .png .apng .gif .webp .tif .tiff .bmp .avif .heic .heif")
	streamExtensions  = strings.Fields(".mp3 .wav .flac .ogg .oga .opus .m4a .m4b .aac .aif .aiff .wma .caf .ac3 .wv " +
		".mp4 .m4v .mov .webm .mkv .avi .wmv .flv .mpg .mpeg .m2ts .3gp .ogv .y4m")
	soundTypes = strings.Fields("audio/mpeg audio/wav audio/flac")
	// Scores and playlists are named as sound, but hold none.
	silentTypes = strings.Fields("audio/midi application/vnd.apple.mpegurl")
)

// Identify tells what kind of media a file holds. A file that is named as media, but
// holds none, gets an error other than [ErrNotMedia].
func Identify(ctx context.Context, path string) (File, error) {
	head, err := readHead(path)
	if err != nil {
		return File{}, err
	}
	kind, extension := mimetype.Detect(head).String(), strings.ToLower(filepath.Ext(path))
	namedPicture, namedStream := slices.Contains(pictureExtensions, extension), slices.Contains(streamExtensions, extension)
	switch {
	case pictureFormats[kind].decode != nil:
		return File{Kind: profile.Image, path: path}, nil
	case slices.Contains(soundTypes, kind), bytes.HasPrefix(head, []byte("RF64")):
		return File{Kind: profile.Audio, path: path}, nil
	case len(head) == 0 && (namedPicture || namedStream):
		return File{}, errors.New("the file is empty")
	case slices.Contains(silentTypes, kind):
	case namedStream, strings.HasPrefix(kind, "video/"), strings.HasPrefix(kind, "audio/"), isTransportStream(head):
		return identifyByStreams(ctx, path)
	case namedPicture:
		return File{}, notAPicture(kind)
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

func identifyByStreams(ctx context.Context, path string) (File, error) {
	f := File{path: path}
	if err := f.probe(ctx); err != nil {
		return File{}, err
	}
	for _, f.Kind = range []profile.Media{profile.Video, profile.Audio} {
		if f.header.first(f.Kind) != nil {
			return f, nil
		}
	}
	return File{}, errors.New("the file holds neither video nor sound")
}

func notAPicture(kind string) error {
	return fmt.Errorf("not a picture in a known format: the content looks like %s", kind)
}

// isTransportStream finds MPEG-TS, which mimetype does not know, by its packets' sync bytes.
func isTransportStream(head []byte) bool {
	for _, layout := range [][2]int{{0, 188}, {4, 192}} {
		var syncs []byte
		for at := layout[0]; at < len(head); at += layout[1] {
			syncs = append(syncs, head[at])
		}
		if len(syncs) > 10 && bytes.Count(syncs, []byte{0x47}) == len(syncs) {
			return true
		}
	}
	return false
}
