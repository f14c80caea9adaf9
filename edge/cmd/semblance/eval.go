package main

import (
	"context"
	"fmt"

	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/evaluate"
	"github.com/semblance/semblance/edge/wire"
)

type evalCommand struct {
	Dir     string       `arg:"" type:"existingdir" help:"A folder with a folder for each group of related files."`
	Profile string       `placeholder:"P" help:"A built-in profile (${profiles}), or a file that defines one."`
	Weights []float64    `placeholder:"W" help:"A weight for each dimension."`
	K       []int        `short:"k" placeholder:"N" help:"The most points in a signature; several give a row each."`
	Sweep   bool         `help:"The same as -k 4,8,16,32,64,128."`
	Measure wire.Measure `embed:""`
}

func (cmd evalCommand) Run(ctx context.Context, c *console.Console) error {
	if cmd.Sweep {
		cmd.K = []int{4, 8, 16, 32, 64, 128}
	}
	for row := range max(1, len(cmd.K)) {
		wanted := choice.Flags{Profile: cmd.Profile, Weights: cmd.Weights}
		if cmd.K != nil {
			wanted.K = &cmd.K[row]
		}
		r, err := evaluate.Folder(ctx, c, cmd.Dir, wanted, cmd.Measure)
		if err != nil {
			return err
		}
		if row == 0 && !c.JSON {
			fmt.Fprintf(c.Out, "%s, %d of them queries, by %s\n", console.Plural(r.Items, "item"), r.Queries, r.Metric)
			fmt.Fprintln(c.Out, "    k    mAP   P@10  first   bytes  ms/file  µs/pair  profile")
		}
		err = c.Print(r, "%5d  %.3f  %.3f  %.3f  %6.0f  %7.2f  %7.2f  %s\n",
			r.K, r.MAP, r.PrecisionAt10, r.First, r.Bytes, r.ExtractMillis, r.CompareMicros, r.Profile)
		if err != nil {
			return err
		}
		if err := c.Out.Flush(); err != nil {
			return err
		}
	}
	return nil
}
