package postgres

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/semblance/semblance/edge/store"
)

// ErrVersion means that a later release has migrated the database.
var ErrVersion = errors.New("the database was migrated by a later release")

// errStale means that two snapshots disagree, as when a coordinator's is older than a shard's.
var errStale = errors.New("the collection changed as it was read")

const insufficientPrivilege = "42501"

// withDetail adds the part of PostgreSQL's error that says why a connection from it failed.
func withDetail(err error) string {
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok && cause.Detail != "" {
		return cause.Message + ": " + cause.Detail
	}
	return err.Error()
}

// hasState reports whether err is PostgreSQL's, with an SQLSTATE that has one of some prefixes.
func hasState(err error, prefixes ...string) bool {
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(prefixes, func(prefix string) bool {
		return strings.HasPrefix(cause.Code, prefix)
	})
}

func cannotConnect(err error) bool {
	_, ok := errors.AsType[*pgconn.ConnectError](err)
	return ok
}

// connectionBroke reports a connection, to the database or from it to a shard, that was once good.
func connectionBroke(err error) bool {
	if cannotConnect(err) || hasState(err, "08001") {
		return false
	}
	_, fromNetwork := errors.AsType[net.Error](err)
	return fromNetwork || hasState(err, "08", "57P") ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed)
}

func isConflict(err error) bool { return hasState(err, "40001", "40P01") || errors.Is(err, errStale) }

// explain gives an error the meaning that it has for a store. The text for a store that is
// unavailable goes to clients, so it names no address or user.
func explain(err error) error {
	cause, fromDatabase := errors.AsType[*pgconn.PgError](err)
	switch {
	case errors.Is(err, store.ErrUnavailable):
		return err
	case hasState(err, "53100"):
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	case cannotConnect(err) || connectionBroke(err) && !fromDatabase:
		return fmt.Errorf("%w: the database cannot be reached", store.ErrUnavailable)
	case errors.Is(err, errStale):
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	// The last two are a shard that has lost its schema, and a standby that is given a write.
	case hasState(err, "08", "57P", "53", "40", "42P01", "25006"):
		return fmt.Errorf("%w: %s", store.ErrUnavailable, cause.Message)
	}
	return err
}
