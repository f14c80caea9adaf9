package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// shardedTables are those that shards hold. Counts come last, since a change of bounds changes them.
var shardedTables = []string{"items", "windows", "bounds", "counts"}

func serverName(shard int) string { return fmt.Sprint("semblance_shard_", shard) }

func partition(table string, shard int) string { return fmt.Sprintf("semblance.%s_%d", table, shard) }

// estimated names a second foreign table for a partition, whose plans ask the shard for its costs.
// That takes a round trip, but without it postgres_fdw would fetch every row to sort them itself.
// It may still keep the LIMIT, so it fetches few rows at a time.
func estimated(table string, shard int) string { return partition(table+"_estimated", shard) }

var estimatedTables = []struct{ name, remote, columns string }{
	{"items", "items", "key uuid, collection integer, windows integer, id bytea, origin bytea, tags bigint[], meta bytea"},
	{"bounds", "bounds_in_bytes", "key uuid, collection integer, basis bigint, bits bigint, cell smallint, part boolean, head halfvec, whole halfvec, head_bytes bytea, whole_bytes bytea"},
}

// boundsInBytes is on each shard. postgres_fdw moves text, and a vector's is slow to write and read.
const boundsInBytes = `CREATE OR REPLACE VIEW semblance.bounds_in_bytes AS
	SELECT halfvec_send(head) AS head_bytes, halfvec_send(whole) AS whole_bytes, * FROM semblance.bounds`

// Shard makes a database that has no collections the coordinator of others, which will hold
// its items: its tables become hash partitions over postgres_fdw. Both this machine and the
// coordinator must reach the shards by their URLs.
//
// Called again with the same shards, in the same order, it migrates them and takes their new
// addresses and passwords.
func Shard(ctx context.Context, coordinator string, shards []string) error {
	config, err := parse(coordinator)
	if err != nil {
		return err
	}
	conn, l, err := connectAndMigrate(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if len(shards) == 0 || l.coordinator != nil {
		return errors.New("a coordinator needs at least one shard, and cannot be a shard itself")
	}
	return explain(pgx.BeginTxFunc(ctx, conn, writing, func(tx pgx.Tx) error {
		empty, err := lockCollections(ctx, tx, &l.shards)
		if err != nil {
			return err
		} else if l.shards == 0 && !empty || l.shards > 0 && l.shards != len(shards) {
			return errors.New("the number of shards is fixed once there is a collection or a shard: export, and import into a new coordinator")
		}
		script := []string{"CREATE EXTENSION IF NOT EXISTS postgres_fdw", "CREATE EXTENSION IF NOT EXISTS dblink SCHEMA semblance"}
		for place, address := range shards {
			statements, err := enlist(ctx, address, l, place)
			if err != nil {
				return fmt.Errorf("shard %d: %w", place, err)
			}
			script = append(script, statements...)
		}
		_, err = tx.Exec(ctx, strings.Join(append(script, partitionTables(len(shards), l.shards == 0)...), ";\n"))
		return err
	}))
}

// lockCollections keeps any from being made, and reports whether there is none.
func lockCollections(ctx context.Context, tx pgx.Tx, shards *int) (empty bool, err error) {
	if _, err = tx.Exec(ctx, "LOCK semblance.collections IN EXCLUSIVE MODE"); err == nil {
		err = tx.QueryRow(ctx, "SELECT shards, NOT EXISTS (SELECT FROM semblance.collections) FROM semblance.layout").Scan(shards, &empty)
	}
	return empty, err
}

// enlist marks a database as one shard of a coordinator, and returns the statements by which that reaches it.
func enlist(ctx context.Context, address string, coordinator layout, place int) ([]string, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	conn, l, err := connectAndMigrate(ctx, config)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if l.coordinator == nil || *l.coordinator != coordinator.identity || *l.place != place {
		if coordinator.shards > 0 {
			return nil, errors.New("it is not the database that has held this place; restore that one's backup")
		}
		marked, err := conn.Exec(ctx, `UPDATE semblance.layout SET coordinator = $1, place = $2
			WHERE identity <> $1 AND coordinator IS NULL AND shards = 0 AND NOT EXISTS (SELECT FROM semblance.collections)`, coordinator.identity, place)
		if err != nil {
			return nil, err
		} else if marked.RowsAffected() == 0 {
			return nil, errors.New("it must be a database of its own, with no collections, that is not a shard or coordinator already")
		}
	}
	if _, err := conn.Exec(ctx, boundsInBytes); err != nil {
		return nil, err
	}
	c := config.ConnConfig
	server := map[string]string{
		"host": c.Host, "port": strconv.Itoa(int(c.Port)), "dbname": c.Database,
		"extensions": "vector", "async_capable": "true", "parallel_commit": "true", "parallel_abort": "true", "fetch_size": "2048", "batch_size": "1000",
		"connect_timeout": strconv.Itoa(int(c.ConnectTimeout.Seconds())), "keepalives_idle": "10", "keepalives_interval": "5", "keepalives_count": "3",
		"options": "-c synchronous_commit=on -c cursor_tuple_fraction=1 -c " + strings.Join(settings, " -c "),
	}
	if parsed, err := url.Parse(address); err == nil {
		for name, values := range parsed.Query() {
			if strings.HasPrefix(name, "ssl") && name != "sslpassword" {
				server[name] = values[0]
			}
		}
	}
	return []string{
		fmt.Sprintf("DROP SERVER IF EXISTS %s CASCADE", serverName(place)),
		fmt.Sprintf("CREATE SERVER %s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (%s)", serverName(place), options(server)),
		fmt.Sprintf("CREATE USER MAPPING FOR CURRENT_USER SERVER %s OPTIONS (%s)", serverName(place), options(map[string]string{"user": c.User, "password": c.Password})),
	}, nil
}

// options writes names and values for DDL, which takes no parameters.
func options(all map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name] != "" {
			parts = append(parts, fmt.Sprintf("%s E'%s'", pgx.Identifier{name}.Sanitize(), strings.NewReplacer(`\`, `\\`, "'", "''").Replace(all[name])))
		}
	}
	return strings.Join(parts, ", ")
}

// partitionTables gives each sharded table a partition on each server. The first time, it
// also replaces the coordinator's own empty tables.
func partitionTables(shards int, first bool) (script []string) {
	for _, table := range shardedTables {
		method, values := "HASH (spread)", fmt.Sprintf("WITH (MODULUS %d, REMAINDER %%d)", shards)
		if table == "counts" {
			method, values = "LIST (shard)", "IN (%d)"
		}
		if first {
			script = append(script, fmt.Sprintf(`CREATE TABLE semblance.sharded (LIKE semblance.%[1]s) PARTITION BY %[2]s;
				DROP TABLE semblance.%[1]s; ALTER TABLE semblance.sharded RENAME TO %[1]s`, table, method))
		}
		for shard := range shards {
			script = append(script, fmt.Sprintf("CREATE FOREIGN TABLE %s PARTITION OF semblance.%s FOR VALUES %s SERVER %s OPTIONS (table_name '%[2]s')",
				partition(table, shard), table, fmt.Sprintf(values, shard), serverName(shard)))
		}
	}
	for shard := range shards {
		for _, table := range estimatedTables {
			script = append(script, fmt.Sprintf("CREATE FOREIGN TABLE %s (%s) SERVER %s OPTIONS (table_name '%s', use_remote_estimate 'true', fetch_size '128')",
				estimated(table.name, shard), table.columns, serverName(shard), table.remote))
		}
	}
	return append(script, fmt.Sprint("UPDATE semblance.layout SET shards = ", shards))
}
