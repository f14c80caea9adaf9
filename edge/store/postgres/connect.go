package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 5 * time.Second

// settings are for every connection, to a shard too.
var settings = []string{
	"plan_cache_mode=force_custom_plan", // collections of any size share the tables
	"jit=off",                           // compiling a query takes longer than running it
	"hnsw.iterative_scan=relaxed_order",
	fmt.Sprint("hnsw.ef_search=", mostBreadth),
	// A machine that vanishes must not keep its locks for hours.
	"tcp_keepalives_idle=20", "tcp_keepalives_interval=5", "tcp_keepalives_count=4",
}

// findPgvector lets a session name pgvector's types and operators, whichever schema they are in.
const findPgvector = `SELECT set_config('search_path',
		concat_ws(',', nullif(current_setting('search_path'), ''), extnamespace::regnamespace), false)
	FROM pg_extension WHERE extname = 'vector'`

// keepCommits overrules a database's choice to acknowledge writes before they are on the disk.
const keepCommits = `SELECT set_config('synchronous_commit', 'on', false)
	WHERE current_setting('synchronous_commit') = 'off'`

var errBadURL = errors.New("the PostgreSQL URL must be like postgres://user:password@host:5432/database, " +
	"with valid options, and any special characters percent-encoded")

// parse never quotes the URL, which may hold a password.
func parse(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	// With its special characters unescaped, a password can be taken for some other part.
	if err != nil || !strings.Contains(url, "://") || strings.Contains(config.ConnConfig.Database, "@") {
		return nil, errBadURL
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = max(config.MaxConns, 8)
	}
	return config, nil
}

// prepare readies a new connection for a store's queries.
func prepare(ctx context.Context, conn *pgx.Conn) error {
	script := findPgvector + "; " + keepCommits + "; SET " + strings.Join(settings, "; SET ")
	if _, err := conn.Exec(ctx, script); err != nil {
		return err
	}
	// Vectors travel in their binary form, which halfvec makes.
	vector := &pgtype.Type{Name: "halfvec", Codec: pgtype.ByteaCodec{}}
	if err := conn.QueryRow(ctx, "SELECT 'halfvec'::regtype::oid").Scan(&vector.OID); err != nil {
		return err
	}
	conn.TypeMap().RegisterType(vector)
	return nil
}
