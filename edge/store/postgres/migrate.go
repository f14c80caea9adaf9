package postgres

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/semblance/semblance/edge/store"
)

//go:embed migrations/1.sql
var firstSchema string

// migrations holds the step to each version of the schema. A released step never changes.
var migrations = []string{firstSchema}

// Advisory locks have a class and a number. The classes spell SMB and a digit.
const (
	schemaLock      = 0x534d4230
	maintenanceLock = 0x534d4231
)

// layout is the place of a database among others.
type layout struct {
	identity    string
	shards      int
	coordinator *string
	place       *int
}

func checkVersion(version int) error {
	if version > len(migrations) {
		return fmt.Errorf("%w: it has schema version %d, and this release knows up to %d", ErrVersion, version, len(migrations))
	}
	return nil
}

// connectAndMigrate returns a connection, for the caller to close, to a database with the newest schema.
func connectAndMigrate(ctx context.Context, config *pgxpool.Config) (conn *pgx.Conn, l layout, err error) {
	if conn, err = pgx.ConnectConfig(ctx, config.ConnConfig); err != nil {
		return nil, l, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	err = pgx.BeginTxFunc(ctx, conn, writing, func(tx pgx.Tx) error {
		if err := migrate(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT identity::text, shards, coordinator::text, place FROM semblance.layout").Scan(&l.identity, &l.shards, &l.coordinator, &l.place)
	})
	if err != nil {
		_ = conn.Close(ctx) // the first error is the one to report
		return nil, l, explain(err)
	}
	return conn, l, nil
}

func lockSchema(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1, 0)", schemaLock)
	return err
}

// migrate takes all the steps or none. Of servers that start at once, one takes them and the rest wait.
func migrate(ctx context.Context, tx pgx.Tx) error {
	if err := lockSchema(ctx, tx); err != nil {
		return err
	}
	var exists bool
	var version int
	// to_regclass would ask a cache that waiting for an advisory lock does not refresh.
	err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'semblance' AND tablename = 'layout')").Scan(&exists)
	if exists {
		err = tx.QueryRow(ctx, "SELECT version FROM semblance.layout").Scan(&version)
	}
	for ; err == nil && version < len(migrations); version++ {
		if _, err = tx.Exec(ctx, fmt.Sprintf("%s;\nUPDATE semblance.layout SET version = %d", migrations[version], version+1)); err != nil {
			return fmt.Errorf("migrating to schema version %d, which needs pgvector 0.8 or later: %w", version+1, err)
		}
	}
	if err != nil {
		return err
	}
	return checkVersion(version)
}
