package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/store/postgres"
	"github.com/semblance/semblance/edge/store/tokens"
)

// storeFlags say where a store is that this process opens itself.
type storeFlags struct {
	Data     string `placeholder:"DIR" env:"SEMBLANCE_DATA" help:"The folder of the store. Default: semblance in the user's data folder."`
	Postgres string `placeholder:"URL" env:"SEMBLANCE_POSTGRES" help:"Use a PostgreSQL database, as postgres://user:password@host/database. Only signatures, relative IDs and metadata are sent."`
}

// dataFlags say where collections are kept.
type dataFlags struct {
	Local  storeFlags `embed:""`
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

type serverDatabase struct{ *client.Client }

// Settle has nothing to wait for: a server sees to its own indexes.
func (serverDatabase) Settle(context.Context) {}

// remoteDatabase is a server or PostgreSQL, which other machines may read.
type remoteDatabase struct{ database }

func (d remoteDatabase) Open(ctx context.Context, name string) (store.Collection, error) {
	c, err := d.database.Open(ctx, name)
	return remoteCollection{c}, err
}

func (d remoteDatabase) Create(
	ctx context.Context, name string, p profile.Profile, layout ...store.Layout,
) (store.Collection, bool, error) {
	c, created, err := d.database.Create(ctx, name, p, layout...)
	return remoteCollection{c}, created, err
}

// remoteCollection keeps every command from sending the path of a file as an ID.
type remoteCollection struct{ store.Collection }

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

// place is a flag that says where the data is.
type place string

const (
	inFolder   place = "data"
	inPostgres place = "postgres"
	onServer   place = "server"
)

// choose returns the flag that counts. One on the command line overrules the environment's. Among
// those, a server overrules PostgreSQL, which overrules a folder.
func (f storeFlags) choose(server string) (chosen place, err error) {
	chosen, typed := inFolder, false
	for _, flag := range []struct {
		place
		value string
	}{{inFolder, f.Data}, {inPostgres, f.Postgres}, {onServer, server}} {
		if flag.value == "" {
			continue
		}
		isTyped := flag.value != os.Getenv("SEMBLANCE_"+strings.ToUpper(string(flag.place)))
		if typed && isTyped && (chosen == inPostgres || flag.place == inPostgres) {
			return chosen, fmt.Errorf("--%s and --%s cannot be used together", chosen, flag.place)
		} else if isTyped || !typed {
			chosen, typed = flag.place, isTyped
		}
	}
	return chosen, nil
}

// remote reports whether what is stored may leave the machine.
func (f dataFlags) remote() bool {
	chosen, _ := f.Local.choose(f.Server) // open reports the error
	return chosen != inFolder
}

func (f dataFlags) open(access bolt.Access) (database, error) {
	switch chosen, err := f.Local.choose(f.Server); {
	case err != nil:
		return nil, err
	case chosen == onServer:
		c, err := client.New(f.Server, f.Token)
		return remoteDatabase{serverDatabase{c}}, err
	case chosen == inPostgres:
		s, err := f.Local.openPostgres(context.Background(), access)
		return remoteDatabase{s}, err
	}
	s, err := f.Local.openFolder(access)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (f storeFlags) openPostgres(ctx context.Context, access bolt.Access) (*postgres.Store, error) {
	if access == bolt.Write {
		return postgres.Open(ctx, f.Postgres, postgres.Write)
	}
	return postgres.Open(ctx, f.Postgres, postgres.Read)
}

// keyring is a store's tokens.
type keyring interface {
	api.Tokens
	Create(name string, can []api.Right, collections []string) (string, tokens.Record, error)
	List() ([]tokens.Record, error)
	Revoke(id string) error
}

type openKeyring struct {
	keyring
	Close func()
}

// tokens does not open a folder's store, which a server may have.
func (f storeFlags) tokens(ctx context.Context) (openKeyring, error) {
	if chosen, err := f.choose(""); err != nil {
		return openKeyring{}, err
	} else if chosen == inFolder {
		dir, err := f.folder()
		return openKeyring{tokens.In(dir), func() {}}, err
	}
	s, err := f.openPostgres(ctx, bolt.Read)
	if err != nil {
		return openKeyring{}, err
	}
	return openKeyring{s.Tokens(), func() { _ = s.Close() }}, nil // it never fails
}

// addressFile, in the store's folder, holds the URL of the server that has the store.
const addressFile = "server.url"

func (f storeFlags) openFolder(access bolt.Access) (*bolt.Store, error) {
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

func (f storeFlags) folder() (string, error) {
	if f.Data != "" {
		return f.Data, nil
	}
	switch runtime.GOOS {
	case "windows":
		dir, err := os.UserCacheDir() // %LocalAppData%: the other is copied to a server with a roaming profile
		return filepath.Join(dir, "semblance"), err
	case "darwin":
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "semblance"), err
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "semblance"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "semblance"), err
}
