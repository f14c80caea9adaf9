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

// Shard makes a database that has no collections the coordinator of others, which will hold
// its items: its tables become hash partitions over postgres_fdw. Both this machine and the
// coordinator must reach the shards by their URLs.
//
// Called again with the same shards, in the same order, it migrates them and takes their new
// addresses and passwords. If it fails, every database keeps the part that it had.
func Shard(ctx context.Context, coordinatorURL string, shardURLs []string) error {
	coordinator, err := connectAndMigrate(ctx, coordinatorURL)
	if err != nil {
		return err
	}
	defer coordinator.conn.Close(ctx)
	if len(shardURLs) == 0 || coordinator.coordinator != nil {
		return errors.New("a coordinator needs at least one shard, and cannot be a shard itself")
	}
	set := &shardSet{coordinator: coordinator}
	defer set.close(ctx)
	err = pgx.BeginTxFunc(ctx, coordinator.conn, writing, func(tx pgx.Tx) error {
		if err := set.lock(ctx, tx, len(shardURLs)); err != nil {
			return err
		}
		for place, address := range shardURLs {
			if err := set.add(ctx, address); err != nil {
				return fmt.Errorf("shard %d: %w", place, explain(err))
			}
		}
		if err := set.link(ctx, tx); err != nil {
			return err
		}
		// The marks come last. If the commit itself fails they stay, since it may yet have been made.
		if err := set.mark(ctx); err != nil {
			set.unmark(ctx)
			return err
		}
		return nil
	})
	return explain(err)
}

// shardSet is a coordinator and the databases that are to be its shards, in order.
type shardSet struct {
	coordinator *session
	shards      []*session
}

func (set *shardSet) close(ctx context.Context) {
	for _, shard := range set.shards {
		_ = shard.conn.Close(ctx) // its work is committed
	}
}

// lock keeps collections from being made meanwhile, and checks that there may be so many shards.
func (set *shardSet) lock(ctx context.Context, tx pgx.Tx, wanted int) error {
	if err := lockSchema(ctx, tx); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "LOCK semblance.collections IN EXCLUSIVE MODE"); err != nil {
		return err
	}
	var empty bool
	err := tx.QueryRow(ctx, "SELECT shards, NOT EXISTS (SELECT FROM semblance.collections) FROM semblance.layout").
		Scan(&set.coordinator.shards, &empty)
	if err != nil {
		return err
	}
	if has := set.coordinator.shards; has == 0 && !empty || has > 0 && has != wanted {
		return errors.New("the number of shards is fixed once there is a collection or a shard: " +
			"export, and import into a new coordinator")
	}
	return nil
}

var errNotFree = errors.New(
	"it must be a database of its own, with no collections, that is not a shard or coordinator already")

// add connects to the next shard, and checks that it may have that place.
func (set *shardSet) add(ctx context.Context, address string) error {
	// To migrate the coordinator again, this would wait for the lock that it holds itself.
	shard, err := connect(ctx, address)
	if err != nil {
		return err
	}
	earlier := set.shards
	set.shards = append(set.shards, shard)
	if shard.identity == set.coordinator.identity {
		return errNotFree
	}
	if err := shard.migrate(ctx); err != nil {
		return err
	}
	var empty bool
	err = shard.conn.QueryRow(ctx, "SELECT NOT EXISTS (SELECT FROM semblance.collections)").Scan(&empty)
	if err != nil {
		return err
	}
	ours := shard.coordinator != nil && *shard.coordinator == set.coordinator.identity
	repeated := slices.ContainsFunc(earlier, func(other *session) bool { return other.identity == shard.identity })
	switch {
	case set.coordinator.shards > 0 && (!ours || *shard.place != len(earlier)):
		return errors.New("it is not the database that has held this place; restore that one's backup")
	case repeated && set.coordinator.shards == 0 || !empty || shard.shards > 0 || shard.coordinator != nil && !ours:
		return errNotFree
	case shard.pgvectorSchema != set.coordinator.pgvectorSchema:
		return fmt.Errorf("like the coordinator, it must have pgvector in schema %s", set.coordinator.pgvectorSchema)
	}
	return nil
}

// link has the coordinator's tables lead to the shards, and tries each.
func (set *shardSet) link(ctx context.Context, tx pgx.Tx) error {
	script := []string{
		"CREATE EXTENSION IF NOT EXISTS postgres_fdw",
		"CREATE EXTENSION IF NOT EXISTS dblink SCHEMA semblance",
	}
	for place, shard := range set.shards {
		if _, err := shard.conn.Exec(ctx, boundsInBytes); err != nil {
			return fmt.Errorf("shard %d: %w", place, err)
		}
		script = append(script, set.createServer(place)...)
		script = append(script, createEstimatedTables(place)...)
	}
	own, err := unpartitioned(ctx, tx)
	if err != nil {
		return err
	}
	for _, table := range own {
		script = append(script, replaceWithPartitioned(table))
	}
	for _, table := range shardedTables {
		script = append(script, createPartitions(table, len(set.shards))...)
	}
	script = append(script, fmt.Sprint("UPDATE semblance.layout SET shards = ", len(set.shards)))
	if err := runScript(ctx, tx, script); err != nil {
		return err
	}
	for place := range set.shards {
		if err := set.tryLink(ctx, tx, place); err != nil {
			return fmt.Errorf("shard %d: the coordinator cannot reach it by that URL: %s", place, withDetail(err))
		}
	}
	return nil
}

func (set *shardSet) createServer(place int) []string {
	shard := set.shards[place]
	config := shard.config.ConnConfig
	server := map[string]string{
		"host": config.Host, "port": strconv.Itoa(int(config.Port)), "dbname": config.Database,
		"connect_timeout": strconv.Itoa(int(config.ConnectTimeout.Seconds())),
		"keepalives_idle": "10", "keepalives_interval": "5", "keepalives_count": "3",
		"extensions": "vector", "async_capable": "true", "parallel_commit": "true",
		"fetch_size": "2048", "batch_size": "1000",
	}
	if set.coordinator.release >= 16 {
		server["parallel_abort"] = "true"
	}
	if parsed, err := url.Parse(shard.config.ConnString()); err == nil {
		for name, values := range parsed.Query() {
			if strings.HasPrefix(name, "ssl") && name != "sslpassword" {
				server[name] = values[0]
			}
		}
	}
	user := map[string]string{"user": config.User, "password": config.Password}
	name := serverName(place)
	return []string{
		fmt.Sprintf("DROP SERVER IF EXISTS %s CASCADE", name),
		fmt.Sprintf("CREATE SERVER %s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (%s)", name, options(server)),
		fmt.Sprintf("CREATE USER MAPPING FOR CURRENT_USER SERVER %s OPTIONS (%s)", name, options(user)),
	}
}

// tryLink uses both ways by which a coordinator reaches a shard.
func (set *shardSet) tryLink(ctx context.Context, tx pgx.Tx, place int) error {
	var identity string
	err := tx.QueryRow(ctx, `SELECT identity FROM
		semblance.dblink($1::text, 'SELECT identity FROM semblance.layout') AS layout (identity text)`,
		serverName(place)).Scan(&identity)
	if err != nil {
		return err
	}
	if identity != set.shards[place].identity {
		return errors.New("from there, the URL leads to another database")
	}
	_, err = tx.Exec(ctx, "SELECT count(*) FROM "+partition("counts", place))
	return err
}

// shardSettings keep commits on the disk, and have the cursors of postgres_fdw planned for all their rows.
var shardSettings = []string{"synchronous_commit=on", "cursor_tuple_fraction=1"}

// mark tells each shard its place, and gives it the settings for the coordinator's connections.
// Those cannot go with each connection, since a pooler refuses them.
func (set *shardSet) mark(ctx context.Context) error {
	for place, shard := range set.shards {
		err := pgx.BeginTxFunc(ctx, shard.conn, writing, func(tx pgx.Tx) error {
			marked, err := tx.Exec(ctx, `UPDATE semblance.layout SET coordinator = $1, place = $2
				WHERE (coordinator IS NULL OR coordinator = $1) AND shards = 0
				AND NOT EXISTS (SELECT FROM semblance.collections)`, set.coordinator.identity, place)
			if err != nil {
				return err
			}
			if marked.RowsAffected() == 0 {
				return errNotFree
			}
			// Only a superuser may set pgvector's settings before the session has loaded it.
			script := []string{"SELECT '[0]'::halfvec"}
			role := "ALTER ROLE CURRENT_USER IN DATABASE " + pgx.Identifier{shard.name}.Sanitize()
			for _, setting := range slices.Concat(settings, shardSettings) {
				script = append(script, role+" SET "+setting)
			}
			return runScript(ctx, tx, script)
		})
		if err != nil {
			return fmt.Errorf("shard %d: %w", place, err)
		}
	}
	return nil
}

// unmark frees the shards of a database that has not become their coordinator after all.
func (set *shardSet) unmark(ctx context.Context) {
	if set.coordinator.shards > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
	defer cancel()
	for _, shard := range set.shards {
		// One that cannot be reached keeps its mark, which this coordinator can still take over.
		_, _ = shard.conn.Exec(ctx, `UPDATE semblance.layout SET coordinator = NULL, place = NULL
			WHERE coordinator = $1`, set.coordinator.identity)
	}
}

// options writes names and values for DDL, which takes no parameters.
func options(all map[string]string) string {
	escape := strings.NewReplacer(`\`, `\\`, "'", "''")
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name] != "" {
			parts = append(parts, fmt.Sprintf("%s E'%s'", pgx.Identifier{name}.Sanitize(), escape.Replace(all[name])))
		}
	}
	return strings.Join(parts, ", ")
}
