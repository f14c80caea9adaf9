package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

type neighboursCommand struct {
	From   exportFlags   `embed:""`
	Output string        `short:"o" default:"neighbours" placeholder:"DIR" help:"The folder to write to. Default: neighbours."`
	N      *int          `short:"n" help:"The most neighbours of an item. Default: 10, or all within --radius."`
	Radius string        `placeholder:"R|copy" help:"The greatest distance; copy is the profile's own for copies."`
	Metric refine.Metric `default:"sqfd" enum:"sqfd,emd" help:"sqfd or emd."`
	Filter string        `placeholder:"JSON" help:"Which items may be neighbours, as for search."`
}

// neighboursIndex is the file that gives each ID's own.
const neighboursIndex = "neighbours.json"

// neighboursFile hashes an ID, which may be a path, too long, or another's but for case.
func neighboursFile(id string) string { return fmt.Sprintf("%x.json", sha256.Sum256([]byte(id))) }

func (cmd neighboursCommand) Run(c *console) error {
	request := wire.Search{N: cmd.N, Radius: []byte(cmd.Radius), Metric: cmd.Metric}
	if cmd.Filter != "" {
		if err := wire.Unmarshal([]byte(cmd.Filter), &request.Filter); err != nil {
			return fmt.Errorf("--filter: %w", err)
		}
	}
	before, err := cmd.earlierFiles()
	if err != nil {
		return err
	}
	var p profile.Profile
	var items []signature.Item
	err = cmd.From.use(c, func(from store.Collection) (err error) {
		p = from.Profile()
		items, err = exportedItems(c, from)
		return err
	})
	if err != nil {
		return err
	}
	settings, err := request.Settings(p)
	if err != nil {
		return err
	}
	// The lists must hold the IDs as they are exported, so it is those items that are searched.
	exported, err := collection.New(p, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(exported.Put(items...), exported.Maintain(c), os.MkdirAll(cmd.Output, 0o755)); err != nil {
		return err
	}
	files := map[string]string{}
	group, ctx := errgroup.WithContext(c)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, it := range items {
		files[it.ID] = neighboursFile(it.ID)
		group.Go(func() error {
			q := settings
			q.Item = signature.Item{ID: it.ID}
			found, err := exported.Search(ctx, q)
			if err != nil {
				return err
			}
			return cmd.write(neighboursFile(it.ID), map[string]any{"id": it.ID, "results": wire.FromAnswer(it.ID, found, 0).Results})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for id := range before {
		if files[id] == "" {
			if err := os.Remove(filepath.Join(cmd.Output, neighboursFile(id))); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if err := cmd.write(neighboursIndex, files); err != nil {
		return err
	}
	return c.print(map[string]int{"lists": len(items)}, "wrote %s to %s\n", plural(len(items), "list"), cmd.Output)
}

// earlierFiles reads the last run's index, so that the lists of removed items do not stay published.
func (cmd neighboursCommand) earlierFiles() (files map[string]string, err error) {
	path := filepath.Join(cmd.Output, neighboursIndex)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && wire.Unmarshal(data, &files) != nil {
		err = fmt.Errorf("%s was not written by this command: choose another --output", path)
	}
	return files, err
}

func (cmd neighboursCommand) write(name string, value any) error {
	return replaceFile(filepath.Join(cmd.Output, name), func(w io.Writer) error { return wire.WriteLine(w, value) })
}
