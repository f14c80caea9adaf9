package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/copies"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/output"
	"github.com/semblance/semblance/internal/cores"
)

type dupesCommand struct {
	Paths  []string     `arg:"" name:"path" help:"Media, folders, or JSON and JSON Lines of items."`
	Flags  profileFlags `embed:""`
	Root   rootFlag     `embed:""`
	Radius *float64     `help:"The greatest SQFD between copies. Default: the profile's."`
	HTML   string       `name:"html" placeholder:"FILE" help:"Also write a report with thumbnails."`
}

func copyProfile(kind profile.Media) profile.Profile {
	if p, err := profile.Named(string(kind) + "-copy-1"); err == nil {
		return p
	}
	return profile.Default(kind)
}

func (cmd dupesCommand) Run(ctx context.Context, c *console.Console) (err error) {
	l := input.Loader{Console: c, Name: input.Absolute, Progress: "reading"}
	if cmd.Root.Root != "" {
		l.Name = input.Relative(cmd.Root.Root)
	}
	var page output.File
	if cmd.HTML != "" {
		page, err = copies.Reports().Claim(cmd.HTML, cmd.Paths...)
		if err != nil {
			return err
		}
	}
	l.Choose, err = cmd.Flags.choice().Chooser(copyProfile)
	if err != nil {
		return err
	}
	byProfile, profiles, sources := map[string][]signature.Item{}, map[string]profile.Profile{}, map[string]signature.Source{}
	err = l.Load(ctx, cmd.Paths, func(it input.Loaded) error {
		p, known := profiles[it.Profile]
		if !known {
			if p, err = cmd.profileOf(l.Choose, it.Profile); err != nil {
				return err
			}
			profiles[it.Profile] = p
		}
		if err := p.Check(it.Item); err != nil {
			return err
		}
		byProfile[it.Profile], sources[it.ID] = append(byProfile[it.Profile], it.Item), it.Source
		return nil
	})
	if err != nil {
		return err
	}
	var groups [][]string
	for _, name := range slices.Sorted(maps.Keys(byProfile)) {
		p := profiles[name]
		found, err := dupes.Find(ctx, p, byProfile[name], *cmp.Or(cmd.Radius, &p.CopyDistance), cores.Each)
		if err != nil {
			return err
		}
		groups = append(groups, found...)
	}
	for _, group := range groups {
		var text strings.Builder
		for _, id := range group {
			text.WriteString(console.Printable(id) + "\n")
		}
		if err := c.Print(map[string][]string{"ids": group}, "%s\n", &text); err != nil {
			return err
		}
	}
	if err := c.Out.Flush(); err != nil {
		return err
	}
	c.Note("%s of copies among %s; %d skipped", console.Plural(len(groups), "group"), console.Plural(len(sources), "item"), l.Skipped)
	if cmd.HTML == "" {
		return nil
	}
	return page.Write(func(w io.Writer) error { return copies.WriteReport(ctx, w, groups, sources) })
}

func (cmd dupesCommand) profileOf(choose choice.Chooser, name string) (profile.Profile, error) {
	p, err := choose(profile.MediaOf(name))
	if err != nil || p.SignatureName() != name {
		p, err = cmd.Flags.choice().OfSignature(name)
	}
	if err == nil && p.CopyDistance == 0 && cmd.Radius == nil {
		err = fmt.Errorf("profile %q has no copy distance: give --radius, or use a copy profile", p.Name)
	}
	return p, err
}
