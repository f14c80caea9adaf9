package media

import (
	"context"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Region is [Extractor.Item] for a part of a picture, as if it had been cropped to that.
func (e *Extractor) Region(ctx context.Context, f File, p profile.Profile, r extract.Region) (signature.Item, error) {
	if !f.Is(profile.Image) {
		return signature.Item{}, signature.Invalid("region", "needs a picture, and a profile for pictures")
	}
	whole, err := e.readPicture(ctx, f.path, regionDetail(p, r))
	if err != nil {
		return signature.Item{}, err
	}
	return e.PictureRegion(whole, p, r)
}

// DecodeRegion is [Extractor.Decode] for a part of a picture.
func (e *Extractor) DecodeRegion(data []byte, p profile.Profile, r extract.Region) (signature.Item, error) {
	whole, err := e.decodePicture(context.Background(), data, formatOf(data, ""), regionDetail(p, r))
	if err != nil {
		return signature.Item{}, err
	}
	return e.PictureRegion(whole, p, r)
}

func regionDetail(p profile.Profile, r extract.Region) detail {
	side := r.SourceSide(p)
	return detail{side: side, minSide: side}
}
