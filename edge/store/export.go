package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/semblance/semblance/core/signature"
)

// HiddenPrefix begins an ID that stands for an absolute path. It sorts after every such path.
const HiddenPrefix = "~"

// Public returns an item as anyone but its administrator may see it: with no Source, and no
// absolute path of its file as its ID or in its metadata. Such an ID becomes a hash of the folder
// and then the file's name, as in ~3fa9c1d2e4b5/photo.jpg, whatever other items there are.
func Public(it signature.Item) signature.Item {
	id, path := it.ID, it.Source.Path
	if hasPathAsID(it) {
		folder, name := filepath.Split(id)
		hash := sha256.Sum256([]byte(folder))
		it.ID = fmt.Sprintf("%s%x/%s", HiddenPrefix, hash[:6], name)
		it.Meta = replaceString(it.Meta, id, it.ID)
	}
	it.Meta = replaceString(it.Meta, path, it.ID)
	it.Source = signature.Source{}
	return it
}

// lineSuffix follows the path of a JSON file in the IDs of its items that had none.
var lineSuffix = regexp.MustCompile(`:\d+$`)

// hasPathAsID tells the path of a file from a user's own ID, such as /products/12.jpg.
func hasPathAsID(it signature.Item) bool {
	if it.Source.Path != "" {
		return it.ID == it.Source.Path || filepath.IsAbs(it.ID)
	}
	if it.Source.Origin != "" || !filepath.IsAbs(it.ID) || runtime.GOOS == "js" {
		return false // it is from another machine, or this one has no files
	}
	// An item that came in as JSON has no Source, but may still be named after a file here.
	info, err := os.Stat(lineSuffix.ReplaceAllString(it.ID, ""))
	return err == nil && !info.IsDir()
}

// replaceString replaces whole JSON strings.
func replaceString(meta []byte, text, replacement string) []byte {
	if text == "" || len(meta) == 0 {
		return meta
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // bytes that are not UTF-8 are replaced, as in the metadata
	quotedReplacement, _ := jsontext.AppendQuote(nil, replacement)
	return bytes.ReplaceAll(meta, quoted, quotedReplacement)
}

// ExportAll is [Collection.Export] for a collection that has no quicker way. It yields the items
// as [Public] gives them, in order of those IDs.
func ExportAll(ctx context.Context, c Collection) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		// Renamed items belong among those with the same prefix, so all of these wait to be sorted.
		var waiting []signature.Item
		for stored, err := range c.After(ctx, "", Everything) {
			if err != nil {
				yield(signature.Item{}, err)
				return
			}
			it := Public(stored)
			if it.ID != stored.ID || len(waiting) > 0 && it.ID >= HiddenPrefix {
				waiting = append(waiting, it)
			} else if !yield(it, nil) {
				return
			}
		}
		for _, it := range sortedAndDistinct(waiting) {
			if !yield(it, nil) {
				return
			}
		}
	}
}

// sortedAndDistinct deals with an item that was exported and then imported beside its original. If
// the two are still the same, one is left out. If not, the imported one gets a longer ID.
func sortedAndDistinct(items []signature.Item) []signature.Item {
	byID := map[string]signature.Item{}
	for _, it := range items {
		for {
			other, taken := byID[it.ID]
			if !taken || bytes.Equal(signature.AppendItem(nil, other), signature.AppendItem(nil, it)) {
				break
			}
			it.ID += HiddenPrefix
		}
		byID[it.ID] = it
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b signature.Item) int { return cmp.Compare(a.ID, b.ID) })
}
