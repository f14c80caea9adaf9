// Package location finds and opens the data: a store in a folder, a PostgreSQL database or a server.
package location

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/store/postgres"
)

// Kind is a kind of location, by the name of its flag.
type Kind string

// The kinds of location.
const (
	Folder   Kind = "data"
	Postgres Kind = "postgres"
	Server   Kind = "server"
)

// Location is where the data is.
type Location struct {
	Kind Kind
	// Address is a folder's path, or a URL.
	Address string
	// Token is for a server.
	Token string
}

// Flags holds the value of each flag that a command has, or nil if it was not typed.
type Flags map[Kind]*string

// Choose returns the location that was typed. With none, it goes by the environment, where a server
// comes before PostgreSQL and that before a folder. An empty --server or --postgres only hides its variable.
func (flags Flags) Choose() (Location, error) {
	var typed, inherited []Location
	for _, kind := range []Kind{Server, Postgres, Folder} {
		value, hasFlag := flags[kind]
		variable := os.Getenv("SEMBLANCE_" + strings.ToUpper(string(kind)))
		if value != nil && (*value != "" || kind == Folder) {
			typed = append(typed, Location{Kind: kind, Address: *value})
		} else if hasFlag && value == nil && variable != "" {
			inherited = append(inherited, Location{Kind: kind, Address: variable})
		}
	}
	chosen := Location{Kind: Folder}
	switch {
	case len(typed) > 1:
		return chosen, fmt.Errorf("--%s and --%s cannot be used together", typed[1].Kind, typed[0].Kind)
	case len(typed) == 1:
		chosen = typed[0]
	case len(inherited) > 0:
		chosen = inherited[0]
	}
	if chosen.Address != "" {
		return chosen, nil
	}
	base, err := userDataFolder()
	return Location{Kind: Folder, Address: filepath.Join(base, "semblance")}, err
}

func userDataFolder() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%: the other is copied to a server with a roaming profile
	case "darwin":
		return os.UserConfigDir()
	}
	if folder := os.Getenv("XDG_DATA_HOME"); folder != "" {
		return folder, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Open opens the data.
func (l Location) Open(ctx context.Context, access bolt.Access) (*Database, error) {
	var opened backEnd
	var err error
	switch l.Kind {
	case Server:
		opened, err = client.New(l.Address, l.Token)
	case Postgres:
		opened, err = l.openPostgres(ctx, access)
	default:
		opened, err = bolt.Open(l.Address, access)
		err = l.Explain(err)
	}
	if err != nil {
		return nil, err
	}
	if l.Kind == Folder {
		_ = os.Remove(l.addressFile()) // any is that of a server that was killed
	}
	return &Database{backEnd: opened, Remote: l.Kind != Folder}, nil
}

func (l Location) openPostgres(ctx context.Context, access bolt.Access) (*postgres.Store, error) {
	if access == bolt.Write {
		return postgres.Open(ctx, l.Address, postgres.Write)
	}
	return postgres.Open(ctx, l.Address, postgres.Read)
}

// Explain adds what to do to an error from opening a folder's store.
func (l Location) Explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("nothing is indexed in %s yet: run semblance index first", l.Address)
	}
	if !errors.Is(err, bolt.ErrBusy) {
		return err
	}
	url, _ := os.ReadFile(l.addressFile()) // there is none unless a server has the store
	if len(url) == 0 {
		return fmt.Errorf("%w: wait for it to finish, or choose another --data", err)
	}
	const advice = "go through it with --server %s (and --token, if it has tokens), or stop it"
	return fmt.Errorf("a server has the store in %s: "+advice, l.Address, url)
}

func (l Location) addressFile() string { return filepath.Join(l.Address, "server.url") }

// Announce leaves a server's URL in the store's folder, for the commands that find the store busy.
func (l Location) Announce(url string) (withdraw func()) {
	_ = os.WriteFile(l.addressFile(), []byte(url), 0o600) // a full disk must not stop searches
	return func() { _ = os.Remove(l.addressFile()) }
}
