package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/wire"
)

type extractCommand struct {
	Paths   []string     `arg:"" name:"path" help:"Media, folders, or JSON with {\"vectors\":[[…]]}."`
	Flags   profileFlags `embed:""`
	Root    rootFlag     `embed:""`
	Part    regionFlag   `embed:""`
	Binary  bool         `help:"Write the binary form instead of JSON."`
	Private bool         `help:"Print only what match sends of a fingerprint: no ID, positions or proportions."`
}

func (cmd extractCommand) Run(ctx context.Context, c *console.Console) error {
	choose, err := cmd.Flags.choice().Chooser(profile.Default)
	if err != nil {
		return err
	}
	region, err := cmd.Part.region()
	if err != nil {
		return err
	}
	loader := input.Loader{Console: c, Choose: choose, Name: input.Relative(cmd.Root.Root), Region: region}
	loader.Soundtracks = cmd.Flags.Profile != ""
	// Two folders of one name may hold the same names, and an import of both must keep them apart.
	uses := map[string]int{}
	err = loader.Load(ctx, cmd.Paths, func(it input.Loaded) (err error) {
		if !it.OwnID {
			uses[it.ID]++
			it.ID = input.Numbered(it.ID, uses[it.ID])
		}
		if cmd.Private {
			it.Item, err = privately(it.Item)
			if err != nil {
				return err
			}
		}
		return wire.WriteItem(c.Out, it.Item, cmd.Binary)
	})
	if loader.Skipped > 0 {
		c.Note("skipped %s", console.Plural(loader.Skipped, "other file"))
	}
	return err
}

type compareCommand struct {
	A       string       `arg:"" help:"Media, or JSON of an item or a signature."`
	B       string       `arg:""`
	Measure wire.Measure `embed:""`
	Flags   profileFlags `embed:""`
}

func (cmd compareCommand) Run(ctx context.Context, c *console.Console) error {
	items, p, err := input.LoadAlike(ctx, c, cmd.Flags.choice(), cmd.A, cmd.B)
	if err != nil {
		return err
	}
	p, metric := cmd.Measure.Apply(p)
	result, err := refine.Compare(items[0], items[1], p, metric)
	if err != nil {
		return err
	}
	match := wire.FromMatch(result)
	text := fmt.Sprintf("%.7g", result.Distance)
	if p.Fingerprints() {
		text += "\t" + evidenceText(match, "first", "second")
	} else if result.Timed {
		text += fmt.Sprintf("\tat %.1f s of the first and %.1f s of the second", result.QueryStart, result.Start)
	}
	return c.Print(match, "%s\n", text)
}

type profileCommand struct {
	Name    string    `arg:"" default:"image" help:"A built-in profile (${profiles}), or a file."`
	K       *int      `short:"k" placeholder:"N" help:"The most points in a signature."`
	Weights []float64 `placeholder:"W" help:"A weight for each dimension."`
}

func (cmd profileCommand) Run(c *console.Console) error {
	p, err := choice.Flags{Profile: cmd.Name, Weights: cmd.Weights, K: cmd.K}.Resolve(profile.Profile{})
	if err != nil {
		return err
	}
	text, err := json.Marshal(wire.FromProfile(p), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return c.Print(wire.FromProfile(p), "%s\n", text)
}
