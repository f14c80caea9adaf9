package main

import (
	"bytes"
	"cmp"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/draw"
)

type drawCommand struct {
	File   string       `arg:"" help:"Media, or JSON of an item or a signature."`
	Other  string       `arg:"" optional:"" help:"A second one, to draw the EMD's flow between the two."`
	Output string       `short:"o" placeholder:"FILE" help:"A .svg or .png file. Default: SVG on standard output."`
	At     float64      `placeholder:"SECONDS" help:"Which window of one long recording to draw."`
	Flags  profileFlags `embed:""`
}

func (cmd drawCommand) Run(c *console) error {
	extension := strings.ToLower(filepath.Ext(cmd.Output))
	if cmd.Output != "" && extension != ".svg" && extension != ".png" {
		return fmt.Errorf("--output %s must end in .svg or .png", cmd.Output)
	}
	items, p, err := c.loadAlike(cmd.Flags, slices.DeleteFunc([]string{cmd.File, cmd.Other}, func(path string) bool { return path == "" })...)
	if err != nil || c.failed {
		return err
	}
	scene, err := cmd.scene(p, items)
	if err != nil {
		return err
	}
	if cmd.Output == "" {
		_, err := c.out.WriteString(scene.SVG())
		return err
	}
	var file bytes.Buffer
	if extension == ".svg" {
		file.WriteString(scene.SVG())
	} else if err := png.Encode(&file, media.Paint(scene)); err != nil {
		return err
	}
	return os.WriteFile(cmd.Output, file.Bytes(), 0o644)
}

// scene draws two items by their nearest pair of windows.
func (cmd drawCommand) scene(p profile.Profile, items []signature.Item) (draw.Scene, error) {
	if len(items) == 1 {
		return draw.One(p, slices.MinFunc(items[0].Windows, func(a, b signature.Window) int {
			return cmp.Compare(math.Abs(a.Start-cmd.At), math.Abs(b.Start-cmd.At))
		}).Signature)
	}
	nearest, err := refine.Compare(items[0], items[1], p, refine.EMD)
	if err != nil {
		return draw.Scene{}, err
	}
	return draw.Two(p, items[0].Windows[nearest.QueryWindow].Signature, items[1].Windows[nearest.Window].Signature)
}
