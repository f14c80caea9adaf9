package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/edge/wire"
)

// lookup holds what is asked for, and where.
type lookup struct {
	Queries []string       `arg:"" name:"query" help:"Media, folders, or JSON of items; - is standard input."`
	Part    regionFlag     `embed:""`
	Where   dataFlags      `embed:""`
	In      collectionFlag `embed:""`
}

// each passes every query to ask, with its collection.
func (l lookup) each(ctx context.Context, c *console.Console, ask func(input.Loaded, store.Collection) error) error {
	region, err := l.Part.region()
	if err != nil {
		return err
	}
	return l.Where.use(ctx, bolt.Read, func(db *location.Database) error {
		collections := db.ByKind(l.In.Collection)
		if l.In.Collection != "" { // fail once, and not for every query
			if _, err := collections.OpenOrSuggest(ctx, ""); err != nil {
				return err
			}
		}
		choose := func(kind profile.Media) (profile.Profile, error) {
			items, err := collections.OpenOrSuggest(ctx, kind)
			if err != nil {
				return profile.Profile{}, err
			}
			return items.Profile(), nil
		}
		loader := input.Loader{Console: c, Choose: choose, Name: input.Absolute, Region: region}
		return loader.Load(ctx, l.Queries, func(query input.Loaded) error {
			items, err := collections.OpenOrSuggest(ctx, profile.MediaOf(query.Profile))
			if err != nil {
				return err
			}
			if err := ask(query, items); err != nil {
				return err
			}
			return c.Out.Flush()
		})
	})
}

// eachID is [lookup.each] for queries that are the IDs of stored items.
func (l lookup) eachID(ctx context.Context, c *console.Console, ask func(input.Loaded, store.Collection) error) error {
	if l.Part.Region != nil {
		return errors.New("--region needs a picture, and cannot be used with --by-id")
	}
	from := wholeCollectionFlags{Where: l.Where, Collection: l.In.Collection}
	return from.read(ctx, func(items store.Collection) error {
		for _, id := range l.Queries {
			err := ask(input.Loaded{Item: signature.Item{ID: id}, File: input.File{Path: id}}, items)
			if errors.Is(err, collection.ErrNotFound) {
				c.Fail(err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

type searchCommand struct {
	Lookup     lookup     `embed:""`
	Query      queryFlags `embed:""`
	Offset     int        `placeholder:"N" help:"Leave out the first N results, to get a later page."`
	Scan       bool       `help:"Compute every distance, with no index. The answer is the same."`
	Candidates int        `placeholder:"N" help:"Measure only the likeliest N items: quicker, and no longer exact."`
	Paths      bool       `help:"Give the whole paths of this machine's files in place of their IDs."`
	ByID       bool       `name:"by-id" help:"Each query is the ID of a stored item, which is left out of its results."`
}

func (cmd searchCommand) Run(ctx context.Context, c *console.Console) error {
	request, err := cmd.Query.request()
	if err != nil {
		return err
	}
	request.Offset = cmd.Offset
	request.Scan = cmd.Scan
	request.Candidates = cmd.Candidates
	each := cmd.Lookup.each
	if cmd.ByID {
		each = cmd.Lookup.eachID
	}
	return each(ctx, c, func(query input.Loaded, items store.Collection) error {
		settings, err := request.Settings(items.Profile())
		if err != nil {
			return err
		}
		settings.Item = query.Item
		began := time.Now()
		found, err := items.Search(ctx, settings)
		if err != nil {
			return err
		}
		answer := wire.FromAnswer(query.ID, found, time.Since(began))
		noteMismatches(ctx, c, items, settings, found.Results)
		if cmd.Paths {
			nameByPaths(ctx, items, answer.Results)
		}
		return c.Print(answer, "%s", answerText(query.Label(), answer))
	})
}

// nameByPaths leaves its ID to an item that has no file on this machine.
func nameByPaths(ctx context.Context, items store.Collection, results []wire.Result) {
	for i, result := range results {
		it, err := items.Get(ctx, result.ID)
		if err == nil && it.Source.Path != "" {
			results[i].ID = input.AsText(it.Source.Path)
		}
	}
}

func answerText(label string, answer wire.Answer) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s among %d, in %.2f ms\n", console.Printable(label),
		console.Plural(len(answer.Results), "result"), answer.Stats.Items, answer.Stats.Millis)
	for _, r := range answer.Results {
		fmt.Fprintf(&text, "%10.4g  %s", r.Distance, console.Printable(r.ID))
		if r.Relation != "" {
			text.WriteString("  " + evidenceText(r.Match, "query", "item"))
		} else if r.Start != nil {
			fmt.Fprintf(&text, "  at %.1f s (query at %.1f s)", *r.Start, *r.QueryStart)
			for _, s := range r.Segments {
				fmt.Fprintf(&text, ", so from %.1f to %.1f s", s.Start, s.End)
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

type matchCommand struct {
	Lookup lookup `embed:""`
}

func (cmd matchCommand) Run(ctx context.Context, c *console.Console) error {
	return cmd.Lookup.each(ctx, c, func(query input.Loaded, items store.Collection) error {
		matched, err := items.Match(ctx, query.Item)
		if err != nil {
			return err
		}
		verdict := struct {
			Query string `json:"query"`
			Match bool   `json:"match"`
		}{query.ID, matched}
		text := "no match"
		if matched {
			text = "match"
		}
		return c.Print(verdict, "%s: %s\n", console.Printable(query.Label()), text)
	})
}
