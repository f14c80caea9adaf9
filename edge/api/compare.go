package api

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/wire"
)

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
		// A name without a version means that of the signatures, if theirs is built in.
		p, err = wire.ResolveProfile(request.Profile, p)
	}
	if err != nil {
		return err
	}
	p, metric := request.Apply(p)
	total, err := costOfComparing(a, b, metric)
	if err != nil {
		return err
	}
	var result refine.Result
	err = s.run(c, total, func(context.Context) (err error) {
		result, err = refine.Compare(a, b, p, metric)
		return err
	})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, wire.FromMatch(result))
}
