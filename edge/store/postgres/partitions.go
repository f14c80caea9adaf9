package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// shardedTables are those that shards hold. Counts come last, since changes to the others change them.
var shardedTables = []string{"items", "windows", "bounds", "fingerprints", "postings", "counts"}

// runOnShard takes a server's name and some statements, which are one transaction of their own there.
const runOnShard = "SELECT semblance.dblink_exec($1::text, $2::text)"

func serverName(shard int) string { return fmt.Sprint("semblance_shard_", shard) }

func partition(table string, shard int) string { return fmt.Sprintf("semblance.%s_%d", table, shard) }

// estimated names a second foreign table for a partition, whose plans ask the shard for its costs.
// That takes a round trip, but without it postgres_fdw would fetch every row to sort them itself.
// It may still keep the LIMIT, so it fetches few rows at a time.
func estimated(table string, shard int) string { return partition(table+"_estimated", shard) }

var estimatedTables = []struct{ name, remote, columns string }{
	{"items", "items", `key uuid, collection integer, windows integer,
		id bytea, origin bytea, tags bigint[], meta bytea`},
	{"bounds", "bounds_in_bytes", `key uuid, collection integer, basis bigint, bits bigint, cell smallint, part boolean,
		head halfvec, whole halfvec, head_bytes bytea, whole_bytes bytea`},
}

// boundsInBytes is on each shard. postgres_fdw moves text, and a vector's is slow to write and read.
const boundsInBytes = `CREATE OR REPLACE VIEW semblance.bounds_in_bytes AS
	SELECT halfvec_send(head) AS head_bytes, halfvec_send(whole) AS whole_bytes, * FROM semblance.bounds`

// unpartitioned lists the sharded tables that still hold their own rows, as all do in a new database.
func unpartitioned(ctx context.Context, db querier) ([]string, error) {
	return list[string](ctx, db, `SELECT relname::text FROM pg_class
		WHERE relnamespace = 'semblance'::regnamespace AND relkind = 'r' AND relname = ANY($1)`, shardedTables)
}

// replaceWithPartitioned returns the statements that replace an empty table with one that has no rows of its own.
func replaceWithPartitioned(table string) string {
	method := "HASH (spread)"
	if table == "counts" {
		method = "LIST (shard)"
	}
	return fmt.Sprintf(`CREATE TABLE semblance.sharded (LIKE semblance.%[1]s) PARTITION BY %[2]s;
		DROP TABLE semblance.%[1]s;
		ALTER TABLE semblance.sharded RENAME TO %[1]s`, table, method)
}

// createPartitions returns the statements that give a table a partition on each shard.
func createPartitions(table string, shards int) (script []string) {
	for shard := range shards {
		values := fmt.Sprintf("WITH (MODULUS %d, REMAINDER %d)", shards, shard)
		if table == "counts" {
			values = fmt.Sprintf("IN (%d)", shard)
		}
		script = append(script, fmt.Sprintf(
			"CREATE FOREIGN TABLE %s PARTITION OF semblance.%s FOR VALUES %s SERVER %s OPTIONS (table_name '%[2]s')",
			partition(table, shard), table, values, serverName(shard)))
	}
	return script
}

func createEstimatedTables(shard int) (script []string) {
	for _, table := range estimatedTables {
		script = append(script, fmt.Sprintf(
			`CREATE FOREIGN TABLE %s (%s) SERVER %s
				OPTIONS (table_name '%s', use_remote_estimate 'true', fetch_size '128')`,
			estimated(table.name, shard), table.columns, serverName(shard), table.remote))
	}
	return script
}

func runScript(ctx context.Context, tx pgx.Tx, script []string) error {
	_, err := tx.Exec(ctx, strings.Join(script, ";\n"))
	return err
}

// onEachShard joins a query's rows from each shard, with {} in it for the table. Only this way
// does postgres_fdw leave a LIMIT or an expression to the shard.
func (s state) onEachShard(table string, foreign func(table string, shard int) string, query string) string {
	if s.shards == 0 {
		return "(" + strings.Replace(query, "{}", "semblance."+table, 1) + ")"
	}
	parts := make([]string, s.shards)
	for i := range parts {
		parts[i] = "(" + strings.Replace(query, "{}", foreign(table, i), 1) + ")"
	}
	return "(" + strings.Join(parts, " UNION ALL ") + ")"
}
