package main

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"time"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

type searchCommand struct {
	Queries    []string       `arg:"" name:"query" help:"Media, folders, or JSON and JSON Lines of items; - is standard input."`
	Where      dataFlags      `embed:""`
	In         collectionFlag `embed:""`
	N          *int           `short:"n" help:"The most results. Default: 10, or all within --radius."`
	Radius     string         `placeholder:"R|copy" help:"The greatest distance; copy is the profile's own for copies."`
	Metric     refine.Metric  `default:"sqfd" enum:"sqfd,emd" help:"sqfd or emd."`
	Filter     string         `placeholder:"JSON" help:"{\"field\":value} or {\"field\":[values]}, over each item's meta."`
	Scan       bool           `help:"Compute every distance, with no index. The answer is the same."`
	Candidates int            `placeholder:"N" help:"Rank only SQFD's best N by EMD: quicker, and no longer exact."`
}

func (cmd searchCommand) Run(c *console) error {
	request := wire.Search{N: cmd.N, Radius: jsontext.Value(cmd.Radius), Metric: cmd.Metric, Scan: cmd.Scan, Candidates: cmd.Candidates}
	if cmd.Filter != "" {
		if err := wire.Unmarshal([]byte(cmd.Filter), &request.Filter); err != nil {
			return fmt.Errorf("--filter: %w", err)
		}
	}
	db, err := cmd.Where.open(bolt.Read)
	if err != nil {
		return err
	}
	defer db.Close()
	s := newShelves(db, cmd.In)
	if s.fixed != "" {
		if _, err := s.find(c, ""); err != nil {
			return err
		}
	}
	l := loader{console: c, choose: func(kind profile.Media) (profile.Profile, error) {
		items, err := s.find(c, kind)
		if err != nil {
			return profile.Profile{}, err
		}
		return items.Profile(), nil
	}}
	return l.load(cmd.Queries, func(it loaded) error {
		items, err := s.find(c, profile.MediaOf(it.Profile))
		if err != nil {
			return err
		}
		q, err := request.Settings(items.Profile())
		if err != nil {
			return err
		}
		q.Item = it.Item
		began := time.Now()
		found, err := items.Search(c, q)
		if err != nil {
			return err
		}
		answer := wire.FromAnswer(it.ID, found, time.Since(began))
		return cmp.Or(c.print(answer, "%s", table{it.label, answer}), c.out.Flush())
	})
}

// table is an answer as text.
type table struct {
	label string
	wire.Answer
}

func (t table) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s among %d, in %.2f ms\n", printable(t.label), plural(len(t.Results), "result"), t.Stats.Items, t.Stats.Millis)
	for _, r := range t.Results {
		fmt.Fprintf(&text, "%10.4g  %s", r.Distance, printable(r.ID))
		if r.Start != nil {
			fmt.Fprintf(&text, "  at %.1f s (query at %.1f s)", *r.Start, *r.QueryStart)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
