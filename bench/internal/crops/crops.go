// Package crops gives the benchmarks their items and queries: signatures of random crops of real photos.
package crops

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

// Queries is how many queries [Load] returns.
const Queries = 200

// Load returns n items of the default picture profile, and queries from other photos of the folder.
func Load(cache, folder string, n int) (items, queries []signature.Item, err error) {
	paths, err := photos.List(folder)
	if err != nil {
		return nil, nil, err
	}
	p := profile.Default(profile.Image)
	stored, apart := photos.Split(paths)
	queries, err = photos.Crops(apart, 0, Queries, p)
	if err != nil {
		return nil, nil, err
	}
	items, err = cached(cache, stored, n, p)
	return items, queries, err
}

// cached returns n signatures of random crops. They take a millisecond each to make, so they
// are kept in the cache folder, under a name that changes with the photos and the profile.
func cached(cache string, paths []string, n int, p profile.Profile) ([]signature.Item, error) {
	first, err := photos.Crops(paths, 0, min(n, 8), p)
	if err != nil {
		return nil, err
	}
	hash := crc32.NewIEEE()
	for _, it := range first {
		hash.Write(signature.AppendItem(nil, it))
	}
	path := filepath.Join(cache, fmt.Sprintf("crops-%d-%08x", len(paths), hash.Sum32()))
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var items []signature.Item
	for len(data) > 0 && len(items) < n {
		var it signature.Item
		it, data, err = signature.ReadItem(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		items = append(items, it)
	}
	for len(items) < n {
		fmt.Fprintf(os.Stderr, "making crops: %d of %d\n", len(items), n)
		more, err := photos.Crops(paths, len(items), min(n, len(items)+100_000), p)
		if err != nil {
			return nil, err
		}
		if err := appendItems(path, more); err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

func appendItems(path string, items []signature.Item) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, it := range items {
		_, _ = out.Write(signature.AppendItem(nil, it)) // Flush reports the error
	}
	return errors.Join(out.Flush(), file.Close())
}
