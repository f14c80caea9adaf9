package postgres

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store/tokens"
)

// Tokens is an [api.Tokens] that all of a database's servers share. Nothing is cached, so a
// token is made or revoked for all of them at once.
type Tokens struct {
	store    *Store
	required atomic.Bool
}

// Tokens returns the tokens that are kept in the database.
func (s *Store) Tokens() *Tokens { return &Tokens{store: s} }

func (t *Tokens) scanOne(sql string, args []any, into ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), api.DefaultQueryTime)
	defer cancel()
	return t.store.scanOne(ctx, sql, args, into...)
}

// Required implements [api.Tokens]. It is true once a token has been made, so that revoking
// the last one does not open the servers, and while the database cannot say.
func (t *Tokens) Required() bool {
	if t.required.Load() {
		return true
	}
	var required bool
	if err := t.scanOne("SELECT tokens_required FROM semblance.layout", nil, &required); err != nil {
		return true
	}
	if required {
		t.required.Store(true)
	}
	return required
}

// Find implements [api.Tokens].
func (t *Tokens) Find(hash string) (*api.Grant, error) {
	var text []byte
	err := t.scanOne("SELECT record FROM semblance.tokens WHERE hash = $1", []any{hash}, &text)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r, err := tokens.Parse(text)
	if err != nil {
		return nil, err
	}
	return &r.Grant, nil
}

// Create makes a token, which cannot be had again.
func (t *Tokens) Create(name string, can []api.Right, collections []string) (string, tokens.Record, error) {
	token, r := tokens.New(name, can, collections)
	text, err := json.Marshal(r)
	if err != nil {
		return "", r, err
	}
	_, err = t.store.pool.Exec(context.Background(), `
		WITH closed AS (UPDATE semblance.layout SET tokens_required = true)
		INSERT INTO semblance.tokens (hash, record) VALUES ($1, $2)`, api.Hash(token), string(text))
	return token, r, explain(err)
}

// List returns the tokens' records, oldest first, and an error for any that is damaged.
func (t *Tokens) List() (all []tokens.Record, err error) {
	var texts []string
	err = t.scanOne("SELECT array_agg(record ORDER BY number) FROM semblance.tokens", nil, &texts)
	for _, text := range texts {
		if r, parseErr := tokens.Parse([]byte(text)); parseErr == nil {
			all = append(all, r)
		} else {
			err = errors.Join(err, fmt.Errorf("a token's record is damaged: %w", parseErr))
		}
	}
	return all, err
}

// Revoke ends a token, given its ID or itself.
func (t *Tokens) Revoke(id string) error {
	id = tokens.IDOf(id)
	done, err := t.store.pool.Exec(context.Background(),
		"DELETE FROM semblance.tokens WHERE left(hash, $2) = $1", id, tokens.IDLength)
	if err == nil && done.RowsAffected() == 0 {
		return fmt.Errorf("token %.80q: %w", id, collection.ErrNotFound)
	}
	return explain(err)
}
