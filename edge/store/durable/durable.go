// Package durable keeps collections in Cloudflare's Durable Objects. Each collection has
// an object, which holds its items in memory and in its SQLite database, or else passes
// requests on to shards that do. docs/workers.md describes the whole.
//
// The platform is reached through [Storage] and [Peers], so the package is plain Go.
package durable

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"iter"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Statement is SQL with its parameters: whole numbers, strings and bytes.
type Statement struct {
	SQL       string
	Arguments []any
}

// Storage is one object's own. Only Erase lets other goroutines run.
type Storage interface {
	// State returns the last that was set, or nil.
	State() ([]byte, error)
	SetState(state []byte) error
	// Blob appends the one value that a query gives to into.
	Blob(into []byte, query Statement) ([]byte, error)
	// Transact makes all the changes or none. It keeps no statement's memory.
	Transact(statements iter.Seq[Statement]) error
	// Erase deletes everything.
	Erase() error
}

// Peers are the other objects.
type Peers interface {
	// Peek returns an object's State, and the size of its memory, without starting it.
	Peek(ctx context.Context, object string) (state []byte, memory int, err error)
	// Send has an object's [Object.ServeHTTP] answer a request.
	Send(ctx context.Context, object, method string, body []byte) ([]byte, error)
	// SetListed and Listed keep the names that may be those of collections.
	SetListed(ctx context.Context, name string, listed bool) error
	Listed(ctx context.Context) ([]string, error)
}

// MaxShards is the most shards of one collection.
const MaxShards = 32

// Stored collections depend on the names of their objects.
func objectOf(name string) string           { return "collection/" + name }
func shardObject(name string, i int) string { return fmt.Sprintf("shard/%s/%d", name, i) }

const formatVersion = 1

// state is what can be known of an object without reading its items.
type state struct {
	Format  int          `json:"format"`
	Profile wire.Profile `json:"profile"`
	// With more than one shard, the object holds no items.
	Shards int `json:"shards"`
	// Unfinished marks a collection whose shards are being made or erased. It does not exist.
	Unfinished bool `json:"unfinished,omitzero"`
	Items      int  `json:"items"`
	Bytes      int  `json:"bytes"`
}

// readState returns nil for an empty object.
func readState(data []byte) (s *state, err error) {
	if data == nil {
		return nil, nil
	}
	if err := json.Unmarshal(data, &s); err != nil || s.Format != formatVersion {
		const problem = "%w: a later release wrote the collection, and this one reads format %d"
		return nil, fmt.Errorf(problem, store.ErrUnavailable, formatVersion)
	}
	return s, nil
}

func (s *state) exists() bool { return s != nil && !s.Unfinished }

func (s *state) save(storage Storage) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return storage.SetState(data)
}

func (s *state) profile() (profile.Profile, error) {
	definition, _ := json.Marshal(s.Profile) // it has just been JSON
	p, err := wire.ParseProfile(definition)
	if err != nil {
		return p, unavailable("this release does not know the collection's profile", err)
	}
	return p, nil
}

func unavailable(what string, err error) error {
	return fmt.Errorf("%w: %s: %s", store.ErrUnavailable, what, err.Error())
}
