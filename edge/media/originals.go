package media

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/gabriel-vasile/mimetype"
	"github.com/kovidgoyal/imaging"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Originals shows indexed files, a few at a time. It is safe for concurrent use.
type Originals struct{ idle chan *Extractor }

// NewOriginals returns an [Originals] that decodes on all cores.
func NewOriginals() *Originals {
	o := &Originals{make(chan *Extractor, runtime.GOMAXPROCS(0))}
	for range cap(o.idle) {
		o.idle <- new(Extractor)
	}
	return o
}

// unchanged returns a source's path, if the file there is still the one that was indexed.
func unchanged(source signature.Source) (string, error) {
	info, err := os.Stat(source.Path)
	if err != nil {
		return "", err
	}
	now := SourceOf(source.Path, info)
	if now.Size != source.Size || now.Modified != source.Modified {
		return "", errors.New("the file has changed since it was indexed")
	}
	return source.Path, nil
}

// Thumbnail returns a small JPEG of an indexed picture or video.
func (o *Originals) Thumbnail(ctx context.Context, source signature.Source) ([]byte, error) {
	path, err := unchanged(source)
	if err != nil {
		return nil, err
	}
	select {
	case e := <-o.idle:
		defer func() { o.idle <- e }()
		return e.thumbnail(ctx, path)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Serve answers with an indexed file, or the range of it that is asked for.
func (o *Originals) Serve(w http.ResponseWriter, r *http.Request, source signature.Source) error {
	path, err := unchanged(source)
	if err != nil {
		return err
	}
	kind, err := mimetype.DetectFile(path)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w.Header().Set("Content-Type", kind.String())
	w.Header().Set("Content-Security-Policy", "sandbox")
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}

const thumbnailSide = 320

// Representative returns a picture, or a frame from a little way into a video.
func (e *Extractor) Representative(ctx context.Context, path string) (*image.NRGBA, error) {
	f, err := Identify(ctx, path)
	switch {
	case err != nil:
		return nil, err
	case f.animated:
		return e.animationPoster(ctx, path)
	case f.Kind == profile.Image:
		return e.readPicture(ctx, path, detail{side: thumbnailSide, minSide: thumbnailSide})
	case f.Kind == profile.Video:
		return f.poster(ctx)
	}
	return nil, errors.New("a sound has no thumbnail")
}

func (e *Extractor) thumbnail(ctx context.Context, path string) ([]byte, error) {
	img, err := e.Representative(ctx, path)
	if err != nil {
		return nil, err
	}
	backdrop := imaging.New(img.Rect.Dx(), img.Rect.Dy(), color.Gray{Y: 0xe8})
	var out bytes.Buffer
	err = jpeg.Encode(&out, imaging.Overlay(backdrop, img, image.Point{}, 1), &jpeg.Options{Quality: 82})
	return out.Bytes(), err
}
