// Package photos makes large collections for the benchmarks, from random crops of real photos.
package photos

import (
	"context"
	"fmt"
	"image"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

// List returns the JPEG files below a folder, in order.
func List(dir string) (paths []string, err error) {
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if extension := strings.ToLower(filepath.Ext(path)); extension == ".jpg" || extension == ".jpeg" {
			paths = append(paths, path)
		}
		return err
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no JPEG photos", dir)
	}
	return paths, err
}

// Split sets one photo in twenty aside for queries.
func Split(paths []string) (stored, queries []string) {
	for i, path := range paths {
		if i%20 == 0 {
			queries = append(queries, path)
		} else {
			stored = append(stored, path)
		}
	}
	return stored, queries
}

// Whole returns an item for each file, with its path as its ID.
func Whole(paths []string, p profile.Profile) ([]signature.Item, error) {
	items := make([]signature.Item, len(paths))
	return items, cores.EachWith(len(paths), func(e *media.Extractor, i int) error {
		var err error
		items[i], err = e.File(context.Background(), paths[i], p)
		if err != nil {
			return fmt.Errorf("%s: %w", paths[i], err)
		}
		items[i].ID = paths[i]
		return nil
	})
}

// Crops returns items from to to−1. Item i is a crop of photo i modulo their number, with
// each side from 40% to all of the photo's.
func Crops(paths []string, from, to int, p profile.Profile) ([]signature.Item, error) {
	items := make([]signature.Item, to-from)
	return items, cores.EachWith(min(len(items), len(paths)), func(e *media.Extractor, first int) error {
		path := paths[(from+first)%len(paths)]
		img, err := e.ReadPicture(path)
		if err != nil {
			return err
		}
		for i := first; i < len(items); i += len(paths) {
			crop := RandomCrop(rand.New(rand.NewPCG(uint64(from+i), 1)), img.Rect.Size(), 40)
			items[i], err = e.Picture(img.SubImage(crop).(*image.NRGBA), p)
			if err != nil {
				return err
			}
			items[i].ID = fmt.Sprint(filepath.Base(path), "#", from+i)
		}
		return nil
	})
}

// RandomCrop returns a part of a picture that keeps at least some percentage of each side.
func RandomCrop(r *rand.Rand, size image.Point, leastPercent int) image.Rectangle {
	most := size.Mul(100 - leastPercent).Div(100)
	spare := image.Pt(r.IntN(1+most.X), r.IntN(1+most.Y))
	corner := image.Pt(r.IntN(1+spare.X), r.IntN(1+spare.Y))
	return image.Rectangle{Max: size.Sub(spare)}.Add(corner)
}
