package media_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/media"
)

func Example() {
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 48)))
	dir, _ := os.MkdirTemp("", "example")
	path := filepath.Join(dir, "a name with no extension")
	_ = os.WriteFile(path, picture.Bytes(), 0o600)

	ctx := context.Background()
	f, err := media.Identify(ctx, path)
	if err != nil {
		log.Fatal(err)
	}
	it, err := new(media.Extractor).Item(ctx, f, profile.Default(f.Kind))
	fmt.Println(f.Kind, it.Profile, err)
	_ = os.RemoveAll(dir)
	// Output: image image-1 <nil>
}
