package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/tokens"
)

type tokenCommands struct {
	Create createTokenCommand `cmd:"" default:"withargs" help:"Make a token for the server, and print it this once."`
	List   listTokensCommand  `cmd:"" help:"List the tokens' IDs and rights."`
	Revoke revokeTokenCommand `cmd:"" help:"End a token, at once."`
}

type createTokenCommand struct {
	Can         []api.Right `default:"match" enum:"match,search,add,monitor,admin" help:"Any of match, search, add, monitor and admin."`
	Collections []string    `name:"collection" short:"c" placeholder:"C" help:"Hold the token to these collections. Default: all."`
	Name        string      `help:"A note of what the token is for."`
	Where       storeFlags  `embed:""`
}

func (cmd createTokenCommand) Run(c *console) error {
	var err error
	if cmd.Collections != nil && len(cmd.Collections) == 0 || len(cmd.Can) == 0 {
		err = errors.New("--can and --collection cannot be empty") // as from a variable that is not set
	}
	for _, name := range cmd.Collections {
		err = cmp.Or(err, store.CheckName(name))
	}
	if err != nil {
		return err
	}
	keys, err := cmd.Where.tokens(c)
	if err != nil {
		return err
	}
	defer keys.Close()
	token, record, err := keys.Create(cmd.Name, cmd.Can, cmd.Collections)
	if err != nil {
		return err
	}
	c.note("token %s can %s; only its hash is kept, so copy it now", record.ID, rightsOf(record))
	return c.print(struct {
		Token string `json:"token"`
		tokens.Record
	}{token, record}, "%s\n", token)
}

func rightsOf(r tokens.Record) string {
	return strings.Trim(fmt.Sprint(r.Can), "[]") + " in " + cmp.Or(strings.Join(r.Collections, ", "), "every collection")
}

type listTokensCommand struct {
	Where storeFlags `embed:""`
}

func (cmd listTokensCommand) Run(c *console) error {
	keys, err := cmd.Where.tokens(c)
	if err != nil {
		return err
	}
	defer keys.Close()
	all, err := keys.List()
	for _, r := range all {
		err = errors.Join(err, c.print(r, "%s\t%s\t%s\t%s\n", r.ID, r.Created.Format(time.DateOnly), rightsOf(r), printable(r.Name)))
	}
	return err
}

type revokeTokenCommand struct {
	ID    string     `arg:"" help:"The token's ID, or the token."`
	Where storeFlags `embed:""`
}

func (cmd revokeTokenCommand) Run(c *console) error {
	keys, err := cmd.Where.tokens(c)
	if err != nil {
		return err
	}
	defer keys.Close()
	return keys.Revoke(cmd.ID)
}
