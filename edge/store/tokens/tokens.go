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
func New(name string, can []api.Right, collections []string) (string, Record) {
	token := prefix + rand.Text()
	return token, Record{
		Grant:   api.Grant{ID: IDOf(token), Can: can, Collections: collections},
		Name:    name,
		Created: time.Now().UTC().Truncate(time.Second),
	}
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
	if f.required.Load() {
		return true
	}
	if _, err := os.Lstat(f.path); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	f.required.Store(true)
	return true
}

// Find implements [api.Tokens].
func (f *Folder) Find(hash string) (*api.Grant, error) {
	r, err := f.read(hash + extension)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &r.Grant, nil
}

func (f *Folder) read(name string) (Record, error) {
	file := filepath.Join(f.path, name)
	data, err := os.ReadFile(file)
	if err != nil {
		return Record{}, err
	}
	r, err := Parse(data)
	if err != nil {
		return r, fmt.Errorf("%s is damaged; delete it: %w", file, err)
	}
	r.file = file
	return r, nil
}

// Create makes a token, which cannot be had again.
func (f *Folder) Create(name string, can []api.Right, collections []string) (string, Record, error) {
	token, r := New(name, can, collections)
	data, err := json.Marshal(r)
	if err != nil {
		return "", r, err
	}
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return "", r, err
	}
	return token, r, f.write(api.Hash(token)+extension, data)
}

// write makes a file appear whole, since a running server may read it at any moment.
func (f *Folder) write(name string, data []byte) error {
	draft, err := os.CreateTemp(f.path, "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	defer f.sync()
	return os.Rename(draft.Name(), filepath.Join(f.path, name))
}

// sync has a change outlast a power cut, on systems that can sync a folder.
func (f *Folder) sync() {
	if dir, err := os.Open(f.path); err == nil {
		defer dir.Close()
		_ = dir.Sync()
	}
}

func (f *Folder) fileNames() (names []string, err error) {
	entries, err := os.ReadDir(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// List returns the tokens' records, oldest first, and an error for any that is damaged.
func (f *Folder) List() (all []Record, err error) {
	names, err := f.fileNames()
	for _, name := range names {
		r, readErr := f.read(name)
		if readErr == nil {
			all = append(all, r)
		} else if !errors.Is(readErr, fs.ErrNotExist) { // or it has just been revoked
			err = errors.Join(err, readErr)
		}
	}
	slices.SortStableFunc(all, func(a, b Record) int { return a.Created.Compare(b.Created) })
	return all, err
}

// CopyTo gives another store the same tokens. If this one requires a token, so will that.
func (f *Folder) CopyTo(other *Folder) error {
	if !f.Required() {
		return nil
	}
	if err := os.MkdirAll(other.path, 0o700); err != nil {
		return err
	}
	names, err := f.fileNames()
	if err != nil {
		return err
	}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(f.path, name))
		if err != nil {
			return err
		}
		if err := other.write(name, data); err != nil {
			return err
		}
	}
	return nil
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
