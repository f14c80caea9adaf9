package api

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// readSearch reads JSON, or a binary item with its settings in the query string. It refuses
// what it does not know, since a misspelt filter would otherwise admit everything.
func readSearch(c echo.Context) (settings wire.Search, query signature.Item, err error) {
	data, err := readBody(c, MaxBody)
	if err != nil {
		return settings, query, err
	}
	if signature.IsBinary(data) {
		settings, err = settingsIn(c.QueryParams())
		if err == nil {
			query, err = parseOneItem(data)
		}
		return settings, query, err
	}
	if c.QueryString() != "" {
		return settings, query, signature.Invalid("query string",
			"is only for a binary body; put the settings in the JSON")
	}
	if err := wire.Unmarshal(data, &settings, json.RejectUnknownMembers(true)); err != nil {
		return settings, query, err
	}
	if settings.ID != "" && !settings.HasSignature() {
		return settings, signature.Item{ID: settings.ID}, nil
	}
	query, err = settings.Core()
	return settings, query, err
}

// searchSettings are the parameters that may go with a binary body.
var searchSettings = []string{"n", "offset", "radius", "metric", "filter", "scan", "candidates"}

// settingsIn takes parameters that are among the searchSettings.
func settingsIn(parameters url.Values) (settings wire.Search, err error) {
	inJSON := map[string]any{
		"n": &settings.N, "offset": &settings.Offset, "filter": &settings.Filter,
		"scan": &settings.Scan, "candidates": &settings.Candidates,
	}
	for name := range parameters {
		value := parameters.Get(name)
		switch {
		case name == "radius":
			settings.Radius = jsontext.Value(value)
		case name == "metric":
			settings.Metric = refine.Metric(value)
		case value != "":
			if err := wire.Unmarshal([]byte(value), inJSON[name]); err != nil {
				return settings, signature.Invalid(name, "cannot be %.80q", value)
			}
		}
	}
	return settings, nil
}

// limitQuery refuses settings that ask too much, and bounds the results within a radius.
func (s *server) limitQuery(q *collection.Query) error {
	values := 0
	for _, list := range q.Filter {
		values += max(1, len(list))
	}
	switch {
	case s.Values > 0 && values > s.Values:
		return tooLarge("the filter is past the limit of %d values", s.Values)
	case q.N > MaxResults || q.Candidates > MaxRank:
		return signature.Invalid("n", "is past the limit of %d results, from %d candidates", MaxResults, MaxRank)
	case q.Offset > MaxRank-max(1, q.N):
		return signature.Invalid("offset", "is past the limit: a server gives only the nearest %d", MaxRank)
	case q.Radius != nil && q.N == 0:
		q.N = MaxResults + 1 // one more shows that there are more
		if q.Candidates != 0 {
			q.N = min(q.N, q.Candidates)
		}
	}
	return nil
}

func (s *server) search(c echo.Context, items store.Collection) error {
	settings, query, err := readSearch(c)
	if err != nil {
		return err
	}
	q, err := settings.Settings(items.Profile())
	if err != nil {
		return err
	}
	if err := s.limitQuery(&q); err != nil {
		return err
	}
	q.Item = query
	began := time.Now()
	found, err := s.find(c, items, q)
	if err != nil {
		return err
	}
	took := time.Since(began)
	more := len(found.Results) > MaxResults
	if more {
		found.Results = found.Results[:MaxResults]
	}
	if !isAdmin(c) {
		s.hidePaths(c, items, found.Results)
	}
	answer := wire.FromAnswer(query.ID, found, took)
	answer.More = more
	if isAdmin(c) && s.Originals != nil {
		for i, result := range answer.Results {
			it, err := items.Get(c.Request().Context(), result.ID)
			answer.Results[i].Preview = err == nil && s.canShow(it)
		}
	}
	return reply(c, http.StatusOK, answer)
}

// find runs a query within the server's limits.
func (s *server) find(c echo.Context, items store.Collection, q collection.Query) (found collection.Answer, err error) {
	given := q.Item
	costed := given
	if !given.HasContent() {
		q.Item.ID, err = s.storedID(c, items, given.ID)
		if err != nil {
			return found, err
		}
		costed, _ = items.Get(c.Request().Context(), q.Item.ID) // the search reports a missing one
	}
	total, err := s.costOfQuery(costed)
	if err != nil {
		return found, err
	}
	err = s.run(c, total, func(ctx context.Context) (err error) {
		found, err = items.Search(ctx, q)
		return err
	})
	return found, withGivenID(err, q.Item.ID, given.ID)
}

// match says only whether a copy is there. It takes no settings, which could be used to measure.
func (s *server) match(c echo.Context, items store.Collection) error {
	_, query, err := readSearch(c)
	if err != nil {
		return err
	}
	if !query.HasContent() {
		return signature.Invalid("signature", "is missing")
	}
	total, err := s.costOfQuery(query)
	if err != nil {
		return err
	}
	var matched bool
	err = s.run(c, total, func(ctx context.Context) (err error) {
		matched, err = items.Match(ctx, query)
		return err
	})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]bool{"match": matched})
}
