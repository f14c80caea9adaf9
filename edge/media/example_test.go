package media_test

import (
	"context"
	"fmt"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
)

func ExampleExtractor_File() {
	ctx, path := context.Background(), "../../docs/screenshot.png"
	kind, _ := media.Kind(ctx, path)
	it, err := new(media.Extractor).File(ctx, path, profile.Default(kind))
	fmt.Println(kind, it.Profile, len(it.Windows), err)
	// Output: image image-1 1 <nil>
}
