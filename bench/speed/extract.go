package main

import (
	"context"
	"image"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
)

func (b *bench) extract() error {
	paths, err := photos.List(b.Photos)
	if err != nil {
		return err
	}
	var e media.Extractor
	p := profile.Default(profile.Image)
	t := report.NewTable("From", "OpenCV", "Semblance", "Ratio")
	row := func(from string, theirs, ours float64) {
		t.Row(from, report.Duration(theirs), report.Duration(ours), report.Ratio(theirs, ours))
	}
	for _, size := range []struct {
		name                 string
		width, height, files int
	}{{"384×256", 384, 256, 30}, {"2 megapixels", 1600, 1200, 5}, {"12 megapixels", 4000, 3000, 3}} {
		var theirs struct {
			Files        []string
			Pixels, File float64
		}
		arguments := map[string]any{
			"photos": paths, "folder": b.Cache, "width": size.width, "height": size.height, "count": size.files,
		}
		if err := b.peer("extract", arguments, &theirs); err != nil {
			return err
		}
		if size.width == 384 {
			var decoded []*image.NRGBA
			for _, path := range theirs.Files {
				decoded = append(decoded, must.Get(e.ReadPicture(path)))
			}
			ours := each(len(decoded), func(i int) { must.Get(e.Picture(decoded[i], p)) })
			row("Pixels, "+size.name, theirs.Pixels, ours)
		}
		ours := each(size.files, func(i int) { must.Get(e.File(context.Background(), theirs.Files[i], p)) })
		row("JPEG file, "+size.name, theirs.File, ours)
	}
	return t.Publish(b.Page, "extract")
}
