package main

import (
	"errors"
	"fmt"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

type extractCommand struct {
	Paths  []string     `arg:"" name:"path" help:"Media, folders, or JSON with {\"vectors\":[[…]]}."`
	Flags  profileFlags `embed:""`
	Root   rootFlag     `embed:""`
	Binary bool         `help:"Write the binary form instead of JSON."`
}

func (cmd extractCommand) Run(c *console) error {
	choose, err := cmd.Flags.chooser(profile.Default)
	if err != nil {
		return err
	}
	l := loader{console: c, choose: choose, name: cmd.Root.namer()}
	defer l.reportSkipped()
	return l.load(cmd.Paths, func(it loaded) error { return wire.WriteItem(c.out, it.Item, cmd.Binary) })
}

func (l *loader) reportSkipped() {
	if l.skipped > 0 {
		l.note("skipped %s", plural(l.skipped, "other file"))
	}
}

type compareCommand struct {
	A       string       `arg:"" help:"Media, or JSON of an item or a signature."`
	B       string       `arg:""`
	Measure wire.Measure `embed:""`
	Flags   profileFlags `embed:""`
}

func (cmd compareCommand) Run(c *console) error {
	items, p, err := c.loadAlike(cmd.Flags, cmd.A, cmd.B)
	if err != nil || c.failed {
		return err
	}
	p, metric := cmd.Measure.Apply(p)
	result, err := refine.Compare(items[0], items[1], p, metric)
	if err != nil {
		return err
	}
	if result.Timed {
		return c.print(wire.FromMatch(result), "%.7g\tat %.1f s of the first and %.1f s of the second\n", result.Distance, result.QueryStart, result.Start)
	}
	return c.print(wire.FromMatch(result), "%.7g\n", result.Distance)
}

// loadAlike returns one item for each path, and their profile. Media is extracted with
// the profile of a signature beside it, unless the flags choose one.
func (c *console) loadAlike(flags profileFlags, paths ...string) (items []signature.Item, p profile.Profile, err error) {
	items = make([]signature.Item, len(paths))
	base := profile.Default
	for _, wantJSON := range []bool{true, false} {
		for i, path := range paths {
			if isJSON(path) != wantJSON {
				continue
			}
			l := loader{console: c}
			if l.choose, err = flags.chooser(base); err != nil {
				return nil, p, err
			}
			err := l.load([]string{path}, func(it loaded) error {
				if items[i].Windows != nil {
					return fmt.Errorf("%s holds more than one item", path)
				}
				items[i] = it.Item
				return nil
			})
			if err != nil || c.failed {
				return nil, p, err
			} else if items[i].Windows == nil {
				return nil, p, errors.New(path + " holds no item")
			}
			if known, err := profile.Of(items[i].Profile); err == nil && wantJSON && known.Media() != profile.Custom {
				base = func(profile.Media) profile.Profile { return known }
			}
		}
	}
	if last := items[len(items)-1]; last.Profile != items[0].Profile {
		return nil, p, signature.Mismatch(items[0].Profile, last.Profile)
	}
	p, err = flags.ofSignature(items[0].Profile)
	return items, p, err
}
