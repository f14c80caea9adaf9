package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
)

var errNoPreview = echo.NewHTTPError(http.StatusNotFound,
	"only files that were indexed from the server's own disk, and are still there unchanged, can be shown")

func (s *server) canShow(it signature.Item) bool {
	return s.Originals != nil && it.Source.Path != ""
}

// original returns the file of the item that a route names.
func (s *server) original(c echo.Context, items store.Collection) (signature.Source, error) {
	it, err := s.namedItem(c, items)
	if err == nil && !s.canShow(it) {
		err = errNoPreview
	}
	return it.Source, err
}

func (s *server) preview(c echo.Context, items store.Collection) error {
	source, err := s.original(c, items)
	if err != nil {
		return err
	}
	thumbnail, err := s.Originals.Thumbnail(c.Request().Context(), source)
	if err != nil {
		return errNoPreview
	}
	c.Response().Header().Set(echo.HeaderCacheControl, "private, max-age=60")
	return c.Blob(http.StatusOK, "image/jpeg", thumbnail)
}

func (s *server) media(c echo.Context, items store.Collection) error {
	source, err := s.original(c, items)
	if err != nil {
		return err
	}
	liftDeadline(c)
	if err := s.Originals.Serve(c.Response(), c.Request(), source); err != nil {
		return errNoPreview
	}
	return nil
}
