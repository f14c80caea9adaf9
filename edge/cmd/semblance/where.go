package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
)

// folderFlag says where this machine's store is.
type folderFlag struct {
	Data string `placeholder:"DIR" env:"SEMBLANCE_DATA" help:"The folder of the store. Default: semblance in the user's data folder."`
}

// dataFlags say where collections are kept.
type dataFlags struct {
	Local  folderFlag `embed:""`
	Server string     `placeholder:"URL" env:"SEMBLANCE_SERVER" help:"Use a server's collections. Only signatures, relative IDs and metadata are sent."`
	Token  string     `placeholder:"T" env:"SEMBLANCE_TOKEN" help:"The token for --server."`
}

// database is a store, or a server.
type database interface {
	store.Catalog
	// Settle waits for the indexes to be brought up to date.
	Settle(context.Context)
	Close() error
}

type remoteDatabase struct{ *client.Client }

// Settle has nothing to wait for: a server sees to its own indexes.
func (remoteDatabase) Settle(context.Context) {}

func (d remoteDatabase) Open(ctx context.Context, name string) (store.Collection, error) {
	c, err := d.Client.Open(ctx, name)
	return guarded(c), err
}

func (d remoteDatabase) Create(ctx context.Context, name string, p profile.Profile) (store.Collection, bool, error) {
	c, created, err := d.Client.Create(ctx, name, p)
	return guarded(c), created, err
}

// remoteCollection keeps every command from sending the path of a file as an ID.
type remoteCollection struct{ *client.Collection }

func guarded(c store.Collection) store.Collection {
	if remote, ok := c.(*client.Collection); ok {
		return remoteCollection{remote}
	}
	return c
}

func (c remoteCollection) Apply(ctx context.Context, b collection.Batch) error {
	for _, it := range b.Put {
		if !filepath.IsAbs(it.ID) {
			continue
		} else if info, err := os.Stat(it.ID); err == nil && !info.IsDir() {
			return signature.Invalid("id", "%q is a path on this machine, which is never sent; use index, or extract with --root", it.ID)
		}
	}
	return c.Collection.Apply(ctx, b)
}

// remote is false if the server is only the environment's, and --data is the command line's.
func (f dataFlags) remote() bool {
	return f.Server != "" && (f.Server != os.Getenv("SEMBLANCE_SERVER") || f.Local.Data == os.Getenv("SEMBLANCE_DATA"))
}

func (f dataFlags) open(access bolt.Access) (database, error) {
	if f.remote() {
		c, err := client.New(f.Server, f.Token)
		return remoteDatabase{c}, err
	}
	s, err := f.Local.open(access)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// addressFile, in the store's folder, holds the URL of the server that has the store.
const addressFile = "server.url"

func (f folderFlag) open(access bolt.Access) (*bolt.Store, error) {
	dir, err := f.folder()
	if err != nil {
		return nil, err
	}
	s, err := bolt.Open(dir, access)
	switch address := filepath.Join(dir, addressFile); {
	case err == nil:
		_ = os.Remove(address) // any is that of a server that was killed
	case errors.Is(err, fs.ErrNotExist) && access == bolt.Read:
		return nil, fmt.Errorf("nothing is indexed in %s yet: run semblance index first", dir)
	case errors.Is(err, bolt.ErrBusy):
		if url, _ := os.ReadFile(address); len(url) > 0 {
			return nil, fmt.Errorf("a server has the store in %s: go through it with --server %s (and --token, if it has tokens), or stop it", dir, url)
		}
		return nil, fmt.Errorf("%w: wait for it to finish, or choose another --data", err)
	}
	return s, err
}

func (f folderFlag) folder() (string, error) {
	if f.Data != "" {
		return f.Data, nil
	}
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "semblance"), err
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "semblance"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "semblance"), err
}
