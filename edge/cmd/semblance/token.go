package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/tokens"
)

type tokenCommands struct {
	Create createTokenCommand `cmd:"" default:"withargs" help:"Make a token for the server, and print it this once."`
	List   listTokensCommand  `cmd:"" help:"List the tokens' IDs and rights."`
	Revoke revokeTokenCommand `cmd:"" help:"End a token, at once."`
}

// withTokens heeds a server in the environment, so that its tokens are never looked for on this machine.
func (f storeFlags) withTokens(ctx context.Context, use func(location.Keyring) error) error {
	where, err := dataFlags{Store: f}.location()
	if err != nil {
		return err
	}
	return where.WithTokens(ctx, use)
}

type createTokenCommand struct {
	Can         []api.Right `default:"match" enum:"match,search,add,write,monitor,admin" help:"Any of ${enum}."`
	Collections []string    `name:"collection" short:"c" placeholder:"C" help:"Hold it to these. Default: all."`
	Name        string      `help:"A note of what the token is for."`
	Where       storeFlags  `embed:""`
}

func (cmd createTokenCommand) Run(ctx context.Context, c *console.Console) error {
	if cmd.Collections != nil && len(cmd.Collections) == 0 || len(cmd.Can) == 0 {
		return errors.New("--can and --collection cannot be empty") // as from a variable that is not set
	}
	for _, name := range cmd.Collections {
		if err := store.CheckName(name); err != nil {
			return err
		}
	}
	return cmd.Where.withTokens(ctx, func(keys location.Keyring) error {
		token, record, err := keys.Create(cmd.Name, cmd.Can, cmd.Collections)
		if err != nil {
			return err
		}
		c.Note("token %s can %s; only its hash is kept, so copy it now", record.ID, rightsOf(record))
		made := struct {
			Token string `json:"token"`
			tokens.Record
		}{token, record}
		return c.Print(made, "%s\n", token)
	})
}

func rightsOf(r tokens.Record) string {
	rights := strings.Trim(fmt.Sprint(r.Can), "[]")
	return rights + " in " + cmp.Or(strings.Join(r.Collections, ", "), "every collection")
}

type listTokensCommand struct {
	Where storeFlags `embed:""`
}

func (cmd listTokensCommand) Run(ctx context.Context, c *console.Console) error {
	return cmd.Where.withTokens(ctx, func(keys location.Keyring) error {
		all, damage := keys.List()
		for _, r := range all {
			err := c.Print(r, "%s\t%s\t%s\t%s\n",
				r.ID, r.Created.Format(time.DateOnly), rightsOf(r), console.Printable(r.Name))
			if err != nil {
				return err
			}
		}
		return damage
	})
}

type revokeTokenCommand struct {
	ID    string     `arg:"" help:"The token's ID, or the token."`
	Where storeFlags `embed:""`
}

func (cmd revokeTokenCommand) Run(ctx context.Context) error {
	return cmd.Where.withTokens(ctx, func(keys location.Keyring) error { return keys.Revoke(cmd.ID) })
}
