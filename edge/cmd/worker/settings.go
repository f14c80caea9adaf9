//go:build js

package main

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/durable"
)

// settings come from the Worker's variables and secrets.
type settings struct {
	tokens           tokens
	origins          []string
	rate             *float64
	shards, capacity int
}

// readSettings logs a value that makes no sense, and goes on without it.
func readSettings(data []byte) settings {
	var values map[string]string
	_ = json.Unmarshal(data, &values) // program.ts has made it
	number := func(name string, usual, least, most int) int {
		n, err := strconv.Atoi(cmp.Or(values[name], strconv.Itoa(usual)))
		if err != nil || n < least || n > most {
			slog.Error(fmt.Sprintf("%s must be a whole number from %d to %d; using %d", name, least, most, usual))
			return usual
		}
		return n
	}
	s := settings{
		tokens:   tokens{},
		origins:  strings.Fields(strings.ReplaceAll(values["ALLOW_ORIGIN"], ",", " ")),
		shards:   number("SHARDS", 1, 1, durable.MaxShards),
		capacity: 1e6 * number("SHARD_MEGABYTES", shardMegabytes, 1, shardMegabytes),
	}
	if values["RATE"] != "" {
		s.rate = new(float64(number("RATE", api.DefaultRate, 0, 1e9)))
	}
	for name, secret := range values {
		if id, ok := strings.CutPrefix(name, "TOKEN_"); ok {
			if err := s.tokens.add(id, secret); err != nil {
				slog.Error("a token is refused", "secret", name, "error", err)
			}
		}
	}
	return s
}

// tokens is an [api.Tokens], by hash.
type tokens map[string]*api.Grant

func (tokens) Required() bool                         { return true }
func (t tokens) Find(hash string) (*api.Grant, error) { return t[hash], nil }

const shortestToken = 24

var knownRights = []api.Right{api.Match, api.Search, api.Add, api.Write, api.Monitor, api.Admin}

// add reads "TOKEN [RIGHT,… [COLLECTION,…]]". Its errors hold nothing of the secret.
func (t tokens) add(id, secret string) error {
	fields := strings.Fields(secret)
	if len(fields) == 0 || len(fields) > 3 || len(fields[0]) < shortestToken {
		return fmt.Errorf("it must be a token of at least %d characters, then its rights, then any collections",
			shortestToken)
	}
	rights := string(api.Match)
	if len(fields) > 1 {
		rights = fields[1]
	}
	grant := &api.Grant{ID: id}
	for right := range strings.SplitSeq(rights, ",") {
		if !slices.Contains(knownRights, api.Right(right)) {
			return fmt.Errorf("its rights must be among %v, with commas between", knownRights)
		}
		grant.Can = append(grant.Can, api.Right(right))
	}
	if len(fields) == 3 {
		grant.Collections = strings.Split(fields[2], ",")
	}
	if slices.ContainsFunc(grant.Collections, func(name string) bool { return store.CheckName(name) != nil }) {
		return errors.New("its collections must be names, with commas between")
	}
	hash := api.Hash(fields[0])
	if _, taken := t[hash]; taken {
		t[hash] = nil // or chance would choose its rights
		return errors.New("another secret holds the same token")
	}
	t[hash] = grant
	return nil
}
