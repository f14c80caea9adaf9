package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/semblance/semblance/edge/store"
)

var (
	//go:embed migrations/1.sql
	firstSchema string
	//go:embed migrations/2.sql
	addFingerprints string
)

// migrations holds the step to each version of the schema. A released step never changes.
var migrations = []string{firstSchema, addFingerprints}

// oldestRelease is that of PostgreSQL.
const oldestRelease = 15

// Advisory locks have a class and a number. The classes spell SMB and a digit.
const (
	schemaLock      = 0x534d4230
	maintenanceLock = 0x534d4231
)

// session is a connection of its own to a database, with that one's place among others.
type session struct {
	conn   *pgx.Conn
	config *pgxpool.Config
	// name is the database's own, which a pooler may hide.
	name           string
	release        int
	pgvectorSchema string

	// The rest is the table layout. It is zero before the first migration.
	version     int
	identity    string
	shards      int
	coordinator *string
	place       *int
}

func checkVersion(version int) error {
	if version > len(migrations) {
		return fmt.Errorf("%w: it has schema version %d, and this release knows up to %d",
			ErrVersion, version, len(migrations))
	}
	return nil
}

// connect returns a session whose connection the caller must close.
func connect(ctx context.Context, url string) (*session, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	db := &session{conn: conn, config: config}
	if err := db.describe(ctx); err != nil {
		_ = conn.Close(ctx) // the first error is the one to report
		return nil, explain(err)
	}
	return db, nil
}

// connectAndMigrate is connect for a database with the newest schema.
func connectAndMigrate(ctx context.Context, url string) (*session, error) {
	db, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		_ = db.conn.Close(ctx) // the first error is the one to report
		return nil, err
	}
	return db, nil
}

// describe reads the database's fields afresh.
func (db *session) describe(ctx context.Context) error {
	var hasLayout bool
	// to_regclass would ask a cache that waiting for an advisory lock does not refresh.
	err := db.conn.QueryRow(ctx, `SELECT current_database(), current_setting('server_version_num')::integer / 10000,
		coalesce((SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'), ''),
		EXISTS (SELECT FROM pg_tables WHERE schemaname = 'semblance' AND tablename = 'layout')`,
	).Scan(&db.name, &db.release, &db.pgvectorSchema, &hasLayout)
	if err != nil || !hasLayout {
		return err
	}
	const selectLayout = "SELECT version, identity::text, shards, coordinator::text, place FROM semblance.layout"
	return db.conn.QueryRow(ctx, selectLayout).Scan(&db.version, &db.identity, &db.shards, &db.coordinator, &db.place)
}

func lockSchema(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1, 0)", schemaLock)
	return err
}

// stepsFrom returns the statements that bring a schema from a version to the newest.
func stepsFrom(version int) []string {
	setVersion := fmt.Sprint("UPDATE semblance.layout SET version = ", len(migrations))
	return append(slices.Clone(migrations[version:]), setVersion)
}

// migrate takes all the steps or none. Of servers that start at once, one takes them and the rest wait.
func (db *session) migrate(ctx context.Context) error {
	if db.release < oldestRelease {
		return fmt.Errorf("this is PostgreSQL %d, and Semblance needs %d or later", db.release, oldestRelease)
	}
	return explain(pgx.BeginTxFunc(ctx, db.conn, writing, func(tx pgx.Tx) error {
		if err := lockSchema(ctx, tx); err != nil {
			return err
		}
		if err := db.describe(ctx); err != nil {
			return err
		}
		if err := checkVersion(db.version); err != nil {
			return err
		}
		if err := requirePgvector(ctx, tx); err != nil || db.version == len(migrations) {
			return err
		}
		err := runScript(ctx, tx, stepsFrom(db.version))
		if hasState(err, insufficientPrivilege) {
			return fmt.Errorf("to make or migrate the schema semblance, the role needs CREATE on the database, "+
				"and must own that schema if it exists: %w", err)
		}
		if err != nil {
			return fmt.Errorf("migrating to schema version %d: %w", len(migrations), err)
		}
		return db.describe(ctx)
	}))
}

// requirePgvector adds the extension if it can, and puts it on the session's search path.
func requirePgvector(ctx context.Context, tx pgx.Tx) error {
	const selectVersion = `SELECT string_to_array(extversion, '.')::integer[]
		FROM pg_extension WHERE extname = 'vector'`
	var version []int
	err := tx.QueryRow(ctx, selectVersion).Scan(&version)
	if errors.Is(err, pgx.ErrNoRows) {
		_, err = tx.Exec(ctx, "CREATE EXTENSION vector")
		if hasState(err, insufficientPrivilege) {
			return fmt.Errorf("the role may not add pgvector: have an administrator run CREATE EXTENSION vector "+
				"in this database: %w", err)
		}
		if err != nil {
			return fmt.Errorf("adding pgvector, which must be installed on the database's machine: %w", err)
		}
		err = tx.QueryRow(ctx, selectVersion).Scan(&version)
	}
	if err != nil {
		return err
	}
	if slices.Compare(version, []int{0, 8}) < 0 {
		return errors.New("the database's pgvector is older than 0.8: " +
			"install a later one, and run ALTER EXTENSION vector UPDATE")
	}
	_, err = tx.Exec(ctx, findPgvector)
	return err
}

// migrateShards follows a coordinator's own migration. It takes the same steps on each shard, and then
// spreads the new tables over them. If a shard cannot be reached, the next call goes on from there.
func (db *session) migrateShards(ctx context.Context) error {
	if db.shards == 0 {
		return nil
	}
	return explain(pgx.BeginTxFunc(ctx, db.conn, writing, func(tx pgx.Tx) error {
		if err := lockSchema(ctx, tx); err != nil {
			return err
		}
		added, err := unpartitioned(ctx, tx)
		if err != nil || len(added) == 0 {
			return err
		}
		for place := range db.shards {
			if err := migrateShard(ctx, tx, place); err != nil {
				return fmt.Errorf("%w: shard %d must be migrated too: %s", store.ErrUnavailable, place, withDetail(err))
			}
		}
		var script []string
		for _, table := range added {
			script = append(script, replaceWithPartitioned(table))
			script = append(script, createPartitions(table, db.shards)...)
		}
		return runScript(ctx, tx, script)
	}))
}

func migrateShard(ctx context.Context, tx pgx.Tx, place int) error {
	var version int
	err := tx.QueryRow(ctx, `SELECT version FROM
		semblance.dblink($1::text, 'SELECT version FROM semblance.layout') AS layout (version integer)`,
		serverName(place)).Scan(&version)
	if err != nil || version >= len(migrations) {
		return err
	}
	_, err = tx.Exec(ctx, runOnShard, serverName(place), strings.Join(stepsFrom(version), ";\n"))
	return err
}
