package postgres

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
)

const (
	// With pgvector's default of 64, a search is apt to stay inside one cluster of near copies.
	graphShape = "m = 16, ef_construction = 200"
	// mostBreadth is the cap on hnsw.ef_search. Shards keep to it, since postgres_fdw passes on no
	// settings. Where more rows are wanted than the breadth, an iterative scan goes on for them.
	mostBreadth = 1000
	// windowsPerBreadth keeps recall up as a graph grows.
	windowsPerBreadth = 2000
	// graphRows is how many candidates a search for ten takes from the graph.
	graphRows = 250
	// mostByGraph is the largest n that the graph answers.
	mostByGraph = 200
)

// UseHNSW gives a collection an HNSW index, or takes it away, and waits for that to be done.
// With one, a search by SQFD for the nearest to one window, with no filter or radius, is
// quicker and no longer exact. A collection that is too small gets its index as it grows.
func (s *Store) UseHNSW(ctx context.Context, name string, wanted bool) error {
	c, err := s.find(ctx, name)
	if err != nil {
		return err
	}
	err = c.update(ctx, func(tx pgx.Tx, _ state) error {
		_, err := tx.Exec(ctx, "UPDATE semblance.collections SET hnsw = $2 WHERE number = $1", c.number, wanted)
		return err
	})
	if err != nil {
		return err
	}
	return c.asMaintainer(ctx, true, func(m maintainer) error {
		if err := m.run(ctx); err != nil || wanted {
			return err
		}
		return m.dropGraphs(ctx) // a build that was stopped leaves one that no state tells of
	})
}

// graphed is the expression that a basis's graph is built on. Only a query that repeats it is approximate.
func graphed(b *basis) string { return fmt.Sprintf("(whole::halfvec(%d))", b.WholeLength()) }

// tryGraph offers the graph's candidates, if the search is one that it may answer.
func (s *search) tryGraph(p probe) (done bool, err error) {
	graphIsWhole := s.wantsGraph && s.graph == p.id && p.count == s.windows
	onlyNearest := len(s.filter.Matcher) == 0 && math.IsInf(s.Limit(), 1)
	if !graphIsWhole || !onlyNearest || len(p.vectors) != 1 || s.metric != refine.SQFD || s.n > mostByGraph {
		return false, nil
	}
	q := s.boundsUnder(p)
	rows := graphRows + 4*max(0, s.n-collection.DefaultN)
	breadth := min(max(rows, s.windows/windowsPerBreadth), mostBreadth)
	if _, err := s.tx.Exec(s.ctx, fmt.Sprint("SET LOCAL hnsw.ef_search = ", breadth)); err != nil {
		return false, err
	}
	err = s.offerNearest(q, graphed(p.basis)+" <-> "+q.arg(guess(p.vectors[0])), rows)
	// The candidates may be the windows of fewer than n recordings.
	return !math.IsInf(s.Limit(), 1), err
}

func (s state) wantedGraph() int64 {
	if s.wantsGraph {
		return s.basis
	}
	return 0
}

func (c *Collection) graphPrefix() string { return fmt.Sprintf("hnsw_%d_", c.number) }

func (m maintainer) noteGraph(ctx context.Context, basis int64) error {
	_, err := m.conn.Exec(ctx, "UPDATE semblance.collections SET graph = $2 WHERE number = $1", m.number, basis)
	return err
}

// buildGraph lets writes go on. Searches are exact until it is done.
func (m maintainer) buildGraph(ctx context.Context, s state, b *basis) error {
	if err := m.dropGraphs(ctx); err != nil { // what is left of a build that was stopped
		return err
	}
	err := m.onEachDatabase(ctx, fmt.Sprintf(`CREATE INDEX CONCURRENTLY %s%x ON semblance.bounds
		USING hnsw (%s halfvec_l2_ops) WITH (%s) WHERE collection = %d AND basis = '%d'`,
		m.graphPrefix(), uint64(s.basis), graphed(b), graphShape, m.number, s.basis))
	if err != nil {
		return err
	}
	return m.noteGraph(ctx, s.basis)
}

func (m maintainer) dropGraphs(ctx context.Context) error {
	if err := m.noteGraph(ctx, 0); err != nil {
		return err
	}
	find := fmt.Sprintf(`SELECT indexname::text FROM pg_indexes
		WHERE schemaname = 'semblance' AND starts_with(indexname, '%s')`, m.graphPrefix())
	if m.shards > 0 {
		parts := make([]string, m.shards)
		for i := range parts {
			parts[i] = fmt.Sprintf("SELECT * FROM semblance.dblink('%s', $$%s$$) AS found (name text)",
				serverName(i), find)
		}
		find = strings.Join(parts, " UNION ")
	}
	names, err := list[string](ctx, m.conn, find)
	if err != nil {
		return err
	}
	for _, name := range names {
		drop := "DROP INDEX CONCURRENTLY IF EXISTS " + pgx.Identifier{"semblance", name}.Sanitize()
		if err := m.onEachDatabase(ctx, drop); err != nil {
			return err
		}
	}
	return nil
}
