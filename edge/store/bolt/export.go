package bolt

import (
	"cmp"
	"context"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

// Export implements [store.Collection]. The IDs that are absolute paths of files on this
// machine become paths below the deepest folder that holds them all.
func (o *opened) Export(ctx context.Context) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		// Anyone who may add can name a file, and must not be able to lengthen the indexed files' paths.
		var items, indexed, named []signature.Item
		taken := map[string]bool{}
		for it, err := range o.After(ctx, "", store.Everything) {
			switch isPath := filepath.IsAbs(it.ID); {
			case err != nil:
				yield(it, err)
				return
			case isPath && it.Source.Path != "":
				indexed = append(indexed, it)
			case isPath && namesFile(it.ID):
				named = append(named, it)
			default:
				items, taken[it.ID] = append(items, it), true
			}
		}
		for _, it := range slices.Concat(relative(indexed), relative(named)) {
			for taken[it.ID] {
				it.ID = "./" + it.ID
			}
			items, taken[it.ID] = append(items, it), true
		}
		slices.SortFunc(items, func(a, b signature.Item) int { return cmp.Compare(a.ID, b.ID) })
		for _, it := range items {
			if !yield(it, nil) {
				return
			}
		}
	}
}

// lineSuffix follows the path of a JSON file in the IDs of its items that had none.
var lineSuffix = regexp.MustCompile(`:\d+$`)

// namesFile finds the IDs that extract gave to items, which then came in as JSON.
func namesFile(id string) bool {
	info, err := os.Stat(lineSuffix.ReplaceAllString(id, ""))
	return err == nil && !info.IsDir()
}

// relative names items by their paths below the deepest folder that holds them all.
func relative(items []signature.Item) []signature.Item {
	var folder string
	for i, it := range items {
		if i == 0 {
			folder, _ = filepath.Split(it.ID)
		}
		for !strings.HasPrefix(it.ID, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	for i, it := range items {
		items[i].ID = filepath.ToSlash(strings.TrimPrefix(it.ID, folder))
	}
	return items
}
