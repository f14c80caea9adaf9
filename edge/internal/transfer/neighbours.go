package transfer

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/output"
	"github.com/semblance/semblance/edge/wire"
)

// Neighbours is a folder with a list of each item's nearest others, and an index of the lists.
type Neighbours struct {
	folder string
	index  output.File
}

// list is the content of one item's file.
type list struct {
	ID      string        `json:"id"`
	Results []wire.Result `json:"results"`
}

// listName hashes an ID, which may be a path, too long, or another's but for case.
func listName(id string) string { return fmt.Sprintf("%x.json", sha256.Sum256([]byte(id))) }

// listKind knows a list by the ID in it, which the file's name is the hash of.
func listKind(name string) output.Kind {
	return output.Kind{Command: "neighbours", Wrote: func(r *bufio.Reader) bool {
		var content struct {
			ID string `json:"id"`
		}
		return json.UnmarshalRead(r, &content) == nil && listName(content.ID) == name
	}}
}

func isIndex(r *bufio.Reader) bool {
	var names map[string]string
	if json.UnmarshalRead(r, &names) != nil {
		return false
	}
	for id, name := range names {
		if listName(id) != name {
			return false
		}
	}
	return true
}

// ClaimNeighbours checks that lists may be written to a folder.
func ClaimNeighbours(folder string) (Neighbours, error) {
	index, err := output.Kind{Command: "neighbours", Wrote: isIndex}.Claim(filepath.Join(folder, "neighbours.json"))
	return Neighbours{folder: folder, index: index}, err
}

// Write writes a list for each item, and removes those of items that have gone. The lists must hold
// the IDs as they are exported, so it is exported items that are searched.
func (n Neighbours) Write(ctx context.Context, p profile.Profile, items []signature.Item, request wire.Search) error {
	query, err := request.Settings(p)
	if err != nil {
		return err
	}
	all, err := collection.NewWith(p, collection.Options{ManySearches: true})
	if err != nil {
		return err
	}
	if err := all.Put(items...); err != nil {
		return err
	}
	if err := all.Maintain(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(n.folder, 0o755); err != nil {
		return err
	}
	names := map[string]string{}
	group, searching := errgroup.WithContext(ctx)
	group.SetLimit(4 * runtime.GOMAXPROCS(0)) // most of the time goes in waiting for the disk
	for _, it := range items {
		names[it.ID] = listName(it.ID)
		group.Go(func() error { return n.writeList(searching, all, query, it.ID) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := n.index.Write(func(w io.Writer) error { return wire.WriteLine(w, names) }); err != nil {
		return err
	}
	return n.removeOthers(names)
}

func (n Neighbours) writeList(ctx context.Context, all *collection.Collection, q collection.Query, id string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	q.Item = signature.Item{ID: id}
	found, err := all.Search(ctx, q)
	if err != nil {
		return err
	}
	name := listName(id)
	file, err := listKind(name).Claim(filepath.Join(n.folder, name))
	if err != nil {
		return err
	}
	return file.Write(func(w io.Writer) error {
		return wire.WriteLine(w, list{ID: id, Results: wire.FromAnswer(id, found, 0).Results})
	})
}

var (
	namedAsList = regexp.MustCompile(`^[0-9a-f]{64}\.json$`)
	// namedAsDraft matches a list that was being written when a run was killed.
	namedAsDraft = regexp.MustCompile(`^\.[0-9a-f]{64}\.json\.?\d+$`)
)

// removeOthers goes by what the folder holds, since the index lacks the lists of an interrupted run.
func (n Neighbours) removeOthers(names map[string]string) error {
	current := map[string]bool{}
	for _, name := range names {
		current[name] = true
	}
	files, err := os.ReadDir(n.folder)
	if err != nil {
		return err
	}
	for _, file := range files {
		name := file.Name()
		path := filepath.Join(n.folder, name)
		isOldList := !current[name] && namedAsList.MatchString(name) && listKind(name).WroteFile(path)
		if isOldList || namedAsDraft.MatchString(name) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}
