package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/media"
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
	if p, err := profile.Named(string(kind) + "-copy"); err == nil {
		return p
	}
	return profile.Default(kind)
}

func (cmd dupesCommand) Run(c *console) (err error) {
	l := loader{console: c, name: cmd.Root.namer(), progress: "reading"}
	if l.choose, err = cmd.Flags.chooser(copyProfile); err != nil {
		return err
	}
	byProfile, profiles, sources := map[string][]signature.Item{}, map[string]profile.Profile{}, map[string]signature.Source{}
	err = l.load(cmd.Paths, func(it loaded) error {
		p, known := profiles[it.Profile]
		if !known {
			if p, err = cmd.profileOf(l.choose, it.Profile); err != nil {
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
		found, err := dupes.Find(c, p, byProfile[name], *cmp.Or(cmd.Radius, &p.CopyDistance), cores.Each)
		if err != nil {
			return err
		}
		groups = append(groups, found...)
	}
	for _, group := range groups {
		var text strings.Builder
		for _, id := range group {
			text.WriteString(printable(id) + "\n")
		}
		if err := c.print(map[string][]string{"ids": group}, "%s\n", &text); err != nil {
			return err
		}
	}
	if err := c.out.Flush(); err != nil {
		return err
	}
	c.note("%s of copies among %s; %d skipped", plural(len(groups), "group"), plural(len(sources), "item"), l.skipped)
	if cmd.HTML == "" {
		return nil
	}
	return writeReport(c, cmd.HTML, groups, sources)
}

func (cmd dupesCommand) profileOf(choose chooser, name string) (profile.Profile, error) {
	p, err := choose(profile.MediaOf(name))
	if err != nil || p.SignatureName() != name {
		p, err = cmd.Flags.ofSignature(name)
	}
	if err == nil && p.CopyDistance == 0 && cmd.Radius == nil {
		err = fmt.Errorf("profile %q has no copy distance: give --radius, or use a copy profile", p.Name)
	}
	return p, err
}

//go:embed report.html
var reportPage string

// reported is one file in the report.
type reported struct {
	ID, Size  string
	Thumbnail template.URL
}

func writeReport(c *console, path string, groups [][]string, sources map[string]signature.Source) error {
	originals, report := media.NewOriginals(), make([][]reported, len(groups))
	err := cores.Each(len(groups), func(i int) error {
		for _, id := range groups[i] {
			entry := reported{ID: id}
			if info, err := os.Stat(sources[id].Path); err == nil {
				entry.Size = fmt.Sprintf("%.0f KB", float64(info.Size())/1000)
			}
			if thumbnail, err := originals.Thumbnail(c, sources[id]); err == nil {
				entry.Thumbnail = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(thumbnail))
			}
			report[i] = append(report[i], entry)
		}
		return c.Err()
	})
	var page bytes.Buffer
	if err := cmp.Or(err, template.Must(template.New("").Parse(reportPage)).Execute(&page, report)); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o644)
}
