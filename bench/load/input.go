package main

import (
	"fmt"
	"os"

	"github.com/semblance/semblance/bench/internal/photos"
	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

const queryCount = 500

// readInput returns n items to store, and queries that are not among them.
func readInput(path string, n int) (stored, queries []collection.Item, err error) {
	read := fromFile
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		read = fromPhotos
	}
	all, err := read(path, n)
	if err == nil && len(all) <= n {
		err = fmt.Errorf("%s has %d items; more than %d are needed", path, len(all), n)
	}
	if err != nil {
		return nil, nil, err
	}
	items := make([]collection.Item, len(all))
	for i, it := range all {
		it.ID, it.Meta = fmt.Sprint("item-", i), nil
		items[i].Item = it
	}
	return items[:n], items[n:], nil
}

func fromPhotos(dir string, n int) ([]signature.Item, error) {
	paths, err := photos.List(dir)
	if err != nil {
		return nil, err
	}
	p := profile.Default(profile.Image)
	stored, queries := photos.Split(paths)
	crops, err := photos.Crops(stored, 0, n, p)
	if err != nil {
		return nil, err
	}
	whole, err := photos.Whole(queries[:min(len(queries), queryCount)], p)
	return append(crops, whole...), err
}

func fromFile(path string, n int) (all []signature.Item, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed := wire.JSONItems(data)
	if signature.IsBinary(data) {
		parsed = wire.BinaryItems(data)
	}
	for it, err := range parsed {
		if all = append(all, it.Item); err != nil || len(all) == n+queryCount {
			return all, err
		}
	}
	return all, nil
}
