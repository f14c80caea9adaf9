// Package tokens keeps a server's tokens in a folder, one file each, named by the token's
// hash. Nothing is locked or cached, so they can be made and revoked while it runs.
package tokens

import (
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/api"
)

// Folder is an [api.Tokens].
type Folder struct {
	path     string
	required atomic.Bool
}

// Record is all that is kept of a token.
type Record struct {
	api.Grant
	Name    string    `json:"name,omitempty"`
	Created time.Time `json:"created"`
	file    string
}

const (
	prefix    = "smb_"
	extension = ".json"
)

// IDLength is how much of a token's hash is its ID.
const IDLength = 12

// New makes a token and its record.
func New(name string, can []api.Right, collections []string) (token string, r Record) {
	token = prefix + rand.Text()
	return token, Record{Grant: api.Grant{ID: IDOf(token), Can: can, Collections: collections}, Name: name, Created: time.Now().UTC().Truncate(time.Second)}
}

// IDOf returns the ID of a token, and leaves an ID as it is.
func IDOf(token string) string {
	if strings.HasPrefix(token, prefix) {
		return api.Hash(token)[:IDLength]
	}
	return token
}

// Parse reads a record's JSON. A misspelt "collections" must not widen a token, so it is strict.
func Parse(data []byte) (r Record, err error) {
	err = json.Unmarshal(data, &r, json.RejectUnknownMembers(true))
	return r, err
}

// In returns the tokens of the store in a folder.
func In(dir string) *Folder { return &Folder{path: filepath.Join(dir, "tokens")} }

// Required implements [api.Tokens]. It is true once a token has been made, so that
// revoking the last one does not open the server.
func (f *Folder) Required() bool {
	if !f.required.Load() {
		if _, err := os.Lstat(f.path); errors.Is(err, fs.ErrNotExist) {
			return false
		}
		f.required.Store(true)
	}
	return true
}

// Find implements [api.Tokens].
func (f *Folder) Find(hash string) (*api.Grant, error) {
	r, err := f.read(hash + extension)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &r.Grant, nil
}

func (f *Folder) read(name string) (r Record, err error) {
	file := filepath.Join(f.path, name)
	data, err := os.ReadFile(file)
	if err != nil {
		return r, err
	}
	if r, err = Parse(data); err != nil {
		return r, fmt.Errorf("%s is damaged; delete it: %w", file, err)
	}
	r.file = file
	return r, nil
}

// Create makes a token, which cannot be had again.
func (f *Folder) Create(name string, can []api.Right, collections []string) (token string, r Record, err error) {
	token, r = New(name, can, collections)
	data, err := json.Marshal(r)
	if err != nil {
		return "", r, err
	}
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return "", r, err
	}
	draft, err := os.CreateTemp(f.path, "draft")
	if err != nil {
		return "", r, err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", r, err
	}
	defer f.sync()
	return token, r, os.Rename(draft.Name(), filepath.Join(f.path, api.Hash(token)+extension))
}

// sync has a change outlast a power cut, on systems that can sync a folder.
func (f *Folder) sync() {
	if dir, err := os.Open(f.path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}

// List returns the tokens' records, oldest first, and an error for any that is damaged.
func (f *Folder) List() (all []Record, err error) {
	entries, err := os.ReadDir(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), extension) {
			continue
		}
		if r, readErr := f.read(entry.Name()); readErr == nil {
			all = append(all, r)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
	}
	slices.SortStableFunc(all, func(a, b Record) int { return a.Created.Compare(b.Created) })
	return all, err
}

// Revoke ends a token, given its ID or itself.
func (f *Folder) Revoke(id string) error {
	id = IDOf(id)
	all, err := f.List()
	for _, r := range all {
		if r.ID == id {
			defer f.sync()
			return os.Remove(r.file)
		}
	}
	return errors.Join(fmt.Errorf("token %.80q: %w", id, collection.ErrNotFound), err)
}
