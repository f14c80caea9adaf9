package main

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/copies"
	"github.com/semblance/semblance/edge/internal/output"
)

type dupesCommand struct {
	Paths  []string     `arg:"" name:"path" help:"Media, folders, or JSON and JSON Lines of items."`
	Flags  profileFlags `embed:""`
	Root   rootFlag     `embed:""`
	Radius *float64     `help:"The greatest distance between copies. Default: the profile's."`
	Shared bool         `help:"Also list the pairs that are not copies, but have something in common."`
	HTML   string       `name:"html" placeholder:"FILE" help:"Also write a report, to look at the groups and choose."`
}

func (cmd dupesCommand) Run(ctx context.Context, c *console.Console) (err error) {
	var report output.File
	if cmd.HTML != "" {
		report, err = copies.Reports().Claim(cmd.HTML, cmd.Paths...)
		if err != nil {
			return err
		}
	}
	job := copies.Job{
		Paths: cmd.Paths, Root: cmd.Root.Root, Flags: cmd.Flags.choice(), Radius: cmd.Radius, WithShared: cmd.Shared,
	}
	found, err := job.Find(ctx, c)
	if err != nil {
		return err
	}
	if err := printGroups(c, found); err != nil {
		return err
	}
	c.Note("%s of copies among %s; %d skipped",
		console.Plural(len(found.Groups), "group"), console.Plural(found.Items, "item"), found.Skipped+found.Links)
	if cmd.HTML == "" {
		return nil
	}
	folder, err := filepath.Abs(filepath.Dir(cmd.HTML))
	if err != nil {
		return err
	}
	return report.Write(func(w io.Writer) error { return found.WriteReport(ctx, w, folder) })
}

// printGroups gives text as one name a line and nothing else, with a blank line after each group.
// A pair that only shares something has a single line, so that it cannot pass for a group.
func printGroups(c *console.Console, found copies.Result) error {
	for _, group := range found.Groups {
		var text strings.Builder
		for _, id := range group.IDs {
			text.WriteString(console.Printable(id) + "\n")
		}
		if err := c.Print(group, "%s\n", &text); err != nil {
			return err
		}
	}
	for _, pair := range found.Shared {
		err := c.Print(pair, "shares\t%s\t%s\n", console.Printable(pair.IDs[0]), console.Printable(pair.IDs[1]))
		if err != nil {
			return err
		}
	}
	return c.Out.Flush()
}
