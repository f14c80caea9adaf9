package location

import (
	"context"
	"errors"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/store/tokens"
)

// Keyring holds a store's tokens.
type Keyring interface {
	api.Tokens
	Create(name string, can []api.Right, collections []string) (string, tokens.Record, error)
	List() ([]tokens.Record, error)
	Revoke(id string) error
}

// WithTokens passes the store's tokens to use. It does not open a folder's store, which a server may have.
func (l Location) WithTokens(ctx context.Context, use func(Keyring) error) error {
	switch l.Kind {
	case Folder:
		return use(tokens.In(l.Address))
	case Server:
		return errors.New("a server is chosen, and its tokens are managed only where its store is: " +
			"run this there, with --data or --postgres")
	}
	db, err := l.openPostgres(ctx, bolt.Read)
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db.Tokens())
}
