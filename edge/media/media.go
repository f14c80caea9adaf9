// Package media makes signatures of files, whose kind it tells by their content.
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

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// ErrNotMedia means that a file is no picture, sound or video, and is not named as one.
var ErrNotMedia = errors.New("not a picture, sound or video in a known format")

// Extractor makes signatures of files. Its zero value is ready. It is not safe for
// concurrent use: give each goroutine its own.
type Extractor struct {
	extract.Extractor
	tables map[string]*colourTable
	blocks []soundBlock
}

// File returns the item for a file of the profile's kind, with no ID. A sound profile
// also takes the soundtrack of a video.
func (e *Extractor) File(ctx context.Context, path string, p profile.Profile) (signature.Item, error) {
	switch p.Media() {
	case profile.Image:
		img, err := e.ReadPicture(path)
		if err != nil {
			return signature.Item{}, err
		}
		return e.Picture(img, p)
	case profile.Audio:
		return e.sound(ctx, path, p)
	case profile.Video:
		return e.video(ctx, path, p)
	}
	return signature.Item{}, signature.Invalid("profile", "%q is not for media files", p.Name)
}

var (
	pictureExtensions = strings.Fields(".jpg .jpeg .jpe .jfif .png .apng .gif .webp .tif .tiff .bmp .avif .heic .heif")
	streamExtensions  = strings.Fields(".mp3 .wav .flac .ogg .oga .opus .m4a .m4b .aac .aif .aiff .wma .caf .ac3 .wv " +
		".mp4 .m4v .mov .webm .mkv .avi .wmv .flv .mpg .mpeg .m2ts .3gp .ogv .y4m")
	soundTypes = strings.Fields("audio/mpeg audio/wav audio/flac")
	// Scores and playlists are named as sound, but hold none.
	silentTypes = strings.Fields("audio/midi application/vnd.apple.mpegurl")
)

// Kind tells what kind of media a file holds. A file that is named as media, but
// holds none, gets an error other than [ErrNotMedia].
func Kind(ctx context.Context, path string) (profile.Media, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 4096))
	if err != nil {
		return "", err
	}
	kind, extension := mimetype.Detect(head).String(), strings.ToLower(filepath.Ext(path))
	namedPicture, namedStream := slices.Contains(pictureExtensions, extension), slices.Contains(streamExtensions, extension)
	switch {
	case pictureFormats[kind].decode != nil:
		return profile.Image, nil
	case slices.Contains(soundTypes, kind), bytes.HasPrefix(head, []byte("RF64")):
		return profile.Audio, nil
	case len(head) == 0 && (namedPicture || namedStream):
		return "", errors.New("the file is empty")
	case slices.Contains(silentTypes, kind):
	case namedStream, strings.HasPrefix(kind, "video/"), strings.HasPrefix(kind, "audio/"), isTransportStream(head):
		return probe(ctx, path)
	case namedPicture:
		return "", fmt.Errorf("not a picture in a known format: the content looks like %s", kind)
	}
	return "", ErrNotMedia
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
