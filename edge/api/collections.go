package api

import (
	"encoding/json/jsontext"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

func (s *server) listCollections(c echo.Context) error {
	all, err := store.DescribeAll(c.Request().Context(), s.Catalog)
	if err != nil {
		return err
	}
	var visible []any
	for _, description := range all {
		if g := grantOf(c); g.reaches(description.Name) {
			visible = append(visible, g.view(description))
		}
	}
	return reply(c, http.StatusOK, struct {
		Can         []Right `json:"can"`
		Collections []any   `json:"collections"`
	}{grantOf(c).rights(), visible})
}

// view leaves out the size for a token that cannot search, and needs only the profile.
func (g *Grant) view(description wire.Collection) any {
	if g.may(Search) {
		return description
	}
	return map[string]any{"name": description.Name, "profile": description.Profile}
}

func (s *server) getCollection(c echo.Context, items store.Collection) error {
	return describe(c, http.StatusOK, items)
}

func describe(c echo.Context, status int, items store.Collection) error {
	description, err := store.Describe(c.Request().Context(), parameter(c, "collection"), items)
	if err != nil {
		return err
	}
	return reply(c, status, grantOf(c).view(description))
}

// putCollection takes {"profile": a name or definition, "shards": N}, or a definition alone.
func (s *server) putCollection(c echo.Context) error {
	var definition jsontext.Value
	var request struct {
		Profile jsontext.Value `json:"profile"`
		Shards  int            `json:"shards"`
	}
	if err := readJSON(c, wire.MaxProfile, &definition); err != nil {
		return err
	}
	if err := wire.Unmarshal(definition, &request); err != nil {
		return err
	}
	if request.Profile != nil {
		definition = request.Profile
	}
	ctx := c.Request().Context()
	name := parameter(c, "collection")
	var existing profile.Profile
	if items, err := s.Catalog.Open(ctx, name); err == nil { // creating it reports any other fault
		existing = items.Profile()
	}
	p, err := wire.ResolveProfile(definition, existing)
	if err != nil {
		return err
	}
	items, created, err := s.Catalog.Create(ctx, name, p, store.Layout{Shards: request.Shards})
	if err != nil {
		return err
	}
	if created {
		return describe(c, http.StatusCreated, items)
	}
	return describe(c, http.StatusOK, items)
}

func (s *server) dropCollection(c echo.Context) error {
	if err := s.Catalog.Drop(c.Request().Context(), parameter(c, "collection")); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
