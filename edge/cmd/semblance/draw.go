package main

import (
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	scale "golang.org/x/image/draw"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/output"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/draw"
)

type drawCommand struct {
	File   string       `arg:"" help:"Media, or JSON of an item or a signature."`
	Other  string       `arg:"" optional:"" help:"A second one, to draw the EMD's flow or the alignment of the two."`
	Output string       `short:"o" placeholder:"FILE" help:"A .svg or .png file. Default: SVG on standard output."`
	At     float64      `placeholder:"SECONDS" help:"Which window of one long recording to draw."`
	Flags  profileFlags `embed:""`
}

// drawingStart matches the start of the SVG of a [draw.Scene].
const drawingStart = `<svg xmlns="http://www.w3.org/2000/svg" width="\d+" height="\d+" viewBox="0 0 \d+ \d+" ` +
	`role="img">\n<title>.*</title>\n<radialGradient id="sphere"`

func (cmd drawCommand) Run(ctx context.Context, c *console.Console) error {
	paths := []string{cmd.File}
	if cmd.Other != "" {
		paths = append(paths, cmd.Other)
	}
	file, err := cmd.claimOutput(paths)
	if err != nil {
		return err
	}
	items, p, err := input.LoadAlike(ctx, c, cmd.Flags.choice(), paths...)
	if err != nil {
		return err
	}
	scene, err := cmd.scene(p, items)
	if err != nil {
		return err
	}
	writeSVG := func(w io.Writer) error {
		_, err := io.WriteString(w, scene.SVG())
		return err
	}
	switch {
	case cmd.Output == "":
		return writeSVG(c.Out)
	case hasExtension(cmd.Output, ".svg"):
		return file.Write(writeSVG)
	}
	return file.WritePNG(media.Paint(scene))
}

func (cmd drawCommand) claimOutput(inputs []string) (output.File, error) {
	switch {
	case cmd.Output == "":
		return output.File{}, nil
	case hasExtension(cmd.Output, ".svg"):
		return output.Kind{Command: "draw", Wrote: output.StartsWith(drawingStart)}.Claim(cmd.Output, inputs...)
	case hasExtension(cmd.Output, ".png"):
		return output.PNG("draw").Claim(cmd.Output, inputs...)
	}
	return output.File{}, fmt.Errorf("--output %s must end in .svg or .png", cmd.Output)
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

func (cmd drawCommand) scene(p profile.Profile, items []signature.Item) (draw.Scene, error) {
	if len(items) == 1 {
		return draw.Item(p, items[0], cmd.At)
	}
	return draw.Pair(p, items[0], items[1], refine.EMD)
}

type revealCommand struct {
	File    string       `arg:"" help:"Media, or JSON of an item or a signature."`
	Output  string       `short:"o" required:"" placeholder:"FILE" help:"A .png file."`
	Private bool         `help:"Draw from what match sends of a fingerprint, and not from what a collection keeps."`
	Flags   profileFlags `embed:""`
}

func (cmd revealCommand) Run(ctx context.Context, c *console.Console) error {
	if !hasExtension(cmd.Output, ".png") {
		return fmt.Errorf("--output %s must end in .png", cmd.Output)
	}
	file, err := output.PNG("reveal").Claim(cmd.Output, cmd.File)
	if err != nil {
		return err
	}
	items, p, err := input.LoadAlike(ctx, c, cmd.Flags.choice(), cmd.File)
	if err != nil {
		return err
	}
	given, err := cmd.given(items[0])
	if err != nil {
		return err
	}
	small, size, err := draw.Reveal(p, given)
	if err != nil {
		return err
	}
	large := image.NewRGBA(image.Rectangle{Max: size})
	scale.CatmullRom.Scale(large, large.Rect, small, small.Rect, scale.Src, nil)
	return file.WritePNG(large)
}

// given returns the form of an item that is given away.
func (cmd revealCommand) given(it signature.Item) (signature.Item, error) {
	if cmd.Private || it.Fingerprint.Form() == fingerprint.Private {
		return privately(it)
	}
	return it.Stored()
}
