package api

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// readSearch reads JSON, or a binary item with its settings in the query string. It refuses
// what it does not know, since a misspelt filter would otherwise admit everything.
func readSearch(c echo.Context) (request wire.Search, item signature.Item, err error) {
	data, isBinary, err := body(c, MaxBody)
	if err != nil {
		return request, item, err
	}
	var it signature.Item
	if isBinary {
		it, err = oneBinaryItem(data)
		request.Radius, request.Metric = jsontext.Value(c.QueryParam("radius")), refine.Metric(c.QueryParam("metric"))
		settings := map[string]any{"n": &request.N, "filter": &request.Filter, "scan": &request.Scan, "candidates": &request.Candidates, "radius": nil, "metric": nil}
		for name := range c.QueryParams() {
			if into, known := settings[name]; !known {
				err = signature.Invalid("query string", "%.80q is not a known setting", name)
			} else if value := c.QueryParam(name); into != nil && value != "" && wire.Unmarshal([]byte(value), into) != nil {
				err = signature.Invalid(name, "cannot be %.80q", value)
			}
		}
	} else if err = wire.Unmarshal(data, &request, json.RejectUnknownMembers(true)); err == nil {
		if it.ID = request.ID; request.HasSignature() || request.ID == "" {
			it, err = request.Core()
		}
	}
	return request, it, err
}

func (s *server) search(c echo.Context, items store.Collection) error {
	ctx := c.Request().Context()
	request, item, err := readSearch(c)
	if err != nil {
		return err
	}
	values := 0
	for _, list := range request.Filter {
		values += max(1, len(list))
		if s.Values > 0 && values > s.Values {
			return tooLarge("the filter is past the limit of %d values", s.Values)
		}
	}
	q, err := request.Settings(items.Profile())
	if err != nil {
		return err
	} else if q.N > MaxResults || q.Candidates > 10*MaxResults {
		return signature.Invalid("n", "is past the limit of %d results, from %d candidates", MaxResults, 10*MaxResults)
	} else if q.Radius != nil && q.N == 0 {
		q.N = min(MaxResults+1, cmp.Or(q.Candidates, MaxResults+1)) // one more shows that there are more
	}
	q.Item = item
	began := time.Now()
	found, err := s.find(c, items, q)
	if err != nil {
		return err
	}
	answer := wire.FromAnswer(item.ID, found, time.Since(began))
	if len(answer.Results) > MaxResults {
		answer.Results, answer.More = answer.Results[:MaxResults], true
	}
	for i := 0; i < len(answer.Results) && s.Originals != nil && grantOf(c).may(Admin); i++ {
		it, err := items.Get(ctx, answer.Results[i].ID)
		answer.Results[i].Preview = err == nil && s.canShow(it)
	}
	return reply(c, http.StatusOK, answer)
}

func (s *server) find(c echo.Context, items store.Collection, q collection.Query) (found collection.Answer, err error) {
	query := q.Item
	if len(query.Windows) == 0 {
		stored, _ := items.Get(c.Request().Context(), query.ID) // the search reports a missing one
		query = stored
	}
	k, err := costOfQuery(query)
	if err == nil {
		err = s.run(c, k, func(ctx context.Context) (err error) {
			found, err = items.Search(ctx, q)
			return err
		})
	}
	return found, err
}

// match says only whether a copy is there. It takes no settings, which could be used to measure.
func (s *server) match(c echo.Context, items store.Collection) error {
	_, item, err := readSearch(c)
	if err != nil {
		return err
	} else if len(item.Windows) == 0 {
		return signature.Invalid("signature", "is missing")
	}
	q, err := wire.Search{N: new(1), Radius: jsontext.Value(`"copy"`)}.Settings(items.Profile())
	if err != nil {
		return err
	}
	q.Item = item
	found, err := s.find(c, items, q)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]bool{"match": len(found.Results) > 0})
}

func (s *server) compare(c echo.Context) error {
	var request struct {
		A wire.Item `json:"a"`
		B wire.Item `json:"b"`
		// Profile is needed only for signatures of a profile that is not built in.
		Profile jsontext.Value `json:"profile"`
		wire.Measure
	}
	if err := readJSON(c, MaxBody, &request); err != nil {
		return err
	}
	a, err := request.A.Core()
	if err != nil {
		return fmt.Errorf("a: %w", err)
	}
	b, err := request.B.Core()
	if err != nil {
		return fmt.Errorf("b: %w", err)
	}
	p, err := profile.Of(a.Profile)
	if request.Profile != nil {
		p, err = wire.ParseProfile(request.Profile)
	}
	if err != nil {
		return err
	}
	p, metric := request.Apply(p)
	k, err := costOfComparing(a, b, metric)
	if err != nil {
		return err
	}
	var result refine.Result
	err = s.run(c, k, func(context.Context) (err error) {
		result, err = refine.Compare(a, b, p, metric)
		return err
	})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.FromMatch(result))
}
