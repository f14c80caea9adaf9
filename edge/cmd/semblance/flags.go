package main

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"

	"github.com/semblance/semblance/core/extract"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/indexer"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

// The groups of flags that several commands share.

type profileFlags struct {
	Profile string    `placeholder:"P" help:"A built-in profile (${profiles}), or a file that defines one."`
	Weights []float64 `placeholder:"W" help:"A weight for each dimension."`
	K       *int      `short:"k" placeholder:"N" help:"The most points in a signature."`
}

func (f profileFlags) choice() choice.Flags {
	return choice.Flags{Profile: f.Profile, Weights: f.Weights, K: f.K}
}

type rootFlag struct {
	Root string `placeholder:"DIR" help:"Name each file by its path below this folder."`
}

type collectionFlag struct {
	Collection string `short:"c" placeholder:"C" help:"Default: image, audio, video or custom, by the kind of input."`
}

// queryFlags choose among the results of a search.
type queryFlags struct {
	N      *int          `short:"n" help:"The most results. Default: 10, or all within --radius."`
	Radius string        `placeholder:"R|copy" help:"The greatest distance; copy is the profile's own for copies."`
	Metric refine.Metric `default:"sqfd" enum:"sqfd,emd" help:"sqfd or emd."`
	Filter string        `placeholder:"JSON" help:"Over each item's meta, as in {\"shop\":\"a\",\"price\":{\"lt\":50}}."`
}

func (f queryFlags) request() (wire.Search, error) {
	request := wire.Search{N: f.N, Radius: jsontext.Value(f.Radius), Metric: f.Metric}
	if f.Filter == "" {
		return request, nil
	}
	if err := wire.Unmarshal([]byte(f.Filter), &request.Filter); err != nil {
		return request, fmt.Errorf("--filter: %w", err)
	}
	return request, nil
}

// storeFlags say where a store is that this process opens itself. Their variables are not left to
// the parser, which could not say afterwards whether a value was typed.
type storeFlags struct {
	Data     *string `placeholder:"DIR" help:"The store's folder ($$SEMBLANCE_DATA). Default: in the user's data."`
	Postgres *string `placeholder:"URL" help:"Use postgres://user:password@host/database ($$SEMBLANCE_POSTGRES)."`
}

func (f storeFlags) typed() location.Flags {
	return location.Flags{location.Folder: f.Data, location.Postgres: f.Postgres}
}

// dataFlags say where collections are kept.
type dataFlags struct {
	Store  storeFlags `embed:""`
	Server *string    `placeholder:"URL" help:"Use a server ($$SEMBLANCE_SERVER). Media and paths are never sent."`
	Token  string     `placeholder:"T" env:"SEMBLANCE_TOKEN" help:"The token for --server."`
}

func (f dataFlags) location() (location.Location, error) {
	flags := f.Store.typed()
	flags[location.Server] = f.Server
	chosen, err := flags.Choose()
	chosen.Token = f.Token
	return chosen, err
}

// use opens the data for do, and closes it.
func (f dataFlags) use(ctx context.Context, access bolt.Access, do func(*location.Database) error) error {
	chosen, err := f.location()
	if err != nil {
		return err
	}
	db, err := chosen.Open(ctx, access)
	if err != nil {
		return err
	}
	err = do(db)
	return errors.Join(err, db.Close())
}

// wholeCollectionFlags choose one collection, whatever its kind of media.
type wholeCollectionFlags struct {
	Where      dataFlags `embed:""`
	Collection string    `short:"c" placeholder:"C" help:"Default: the only one."`
}

func (f wholeCollectionFlags) name(ctx context.Context, db *location.Database) (string, error) {
	if f.Collection != "" {
		return f.Collection, nil
	}
	names, err := db.Names(ctx)
	if err != nil {
		return "", err
	}
	names = indexer.WithoutDrafts(names)
	if len(names) != 1 {
		return "", fmt.Errorf("choose a --collection: there are %d %v", len(names), names)
	}
	return names[0], nil
}

func (f wholeCollectionFlags) read(ctx context.Context, do func(store.Collection) error) error {
	return f.Where.use(ctx, bolt.Read, func(db *location.Database) error {
		name, err := f.name(ctx, db)
		if err != nil {
			return err
		}
		items, err := db.Open(ctx, name)
		if err != nil {
			return err
		}
		return do(items)
	})
}

type regionFlag struct {
	Region []float64 `placeholder:"X,Y,W,H" help:"Read only this part of each picture, in fractions from its top left."`
}

// region returns nil if the flag was not given.
func (f regionFlag) region() (*extract.Region, error) {
	if f.Region == nil {
		return nil, nil
	}
	var region extract.Region
	if len(f.Region) == 4 {
		region = extract.Region{X: f.Region[0], Y: f.Region[1], Width: f.Region[2], Height: f.Region[3]}
	}
	return &region, region.Validate()
}
