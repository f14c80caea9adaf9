package main

import (
	"fmt"
	"image"
	"image/png"
	"io"
	"path/filepath"
	"strings"

	scale "golang.org/x/image/draw"

	"github.com/semblance/semblance/internal/draw"
)

type revealCommand struct {
	File   string       `arg:"" help:"Media, or JSON of an item or a signature."`
	Output string       `short:"o" required:"" placeholder:"FILE" help:"A .png file."`
	Flags  profileFlags `embed:""`
}

func (cmd revealCommand) Run(c *console) error {
	if !strings.EqualFold(filepath.Ext(cmd.Output), ".png") {
		return fmt.Errorf("--output %s must end in .png", cmd.Output)
	}
	items, p, err := c.loadAlike(cmd.Flags, cmd.File)
	if err != nil || c.failed {
		return err
	}
	small, size, err := draw.Reveal(p, items[0])
	if err != nil {
		return err
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	scale.CatmullRom.Scale(img, img.Rect, small, small.Rect, scale.Src, nil)
	return replaceFile(cmd.Output, func(w io.Writer) error { return png.Encode(w, img) })
}
