package media

import (
	"context"
	"errors"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

func (e *Extractor) video(context.Context, string, profile.Profile) (signature.Item, error) {
	return signature.Item{}, errors.ErrUnsupported
}
