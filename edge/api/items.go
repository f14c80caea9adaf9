package api

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

func (s *server) putItem(c echo.Context, items store.Collection) error {
	data, isBinary, err := body(c)
	if err != nil {
		return err
	}
	parse := wire.ParseItem
	if isBinary {
		parse = oneBinaryItem
	}
	it, err := parse(data)
	if err != nil {
		return err
	}
	it.ID = parameter(c, "id")
	if err := items.Apply(c.Request().Context(), collection.Batch{Put: []collection.Item{it}}); err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]string{"id": it.ID})
}

func (s *server) putItems(c echo.Context, items store.Collection) error {
	data, isBinary, err := body(c)
	if err != nil {
		return err
	}
	parsed := jsonItems(data)
	if isBinary {
		parsed = wire.BinaryItems(data)
	}
	var batch collection.Batch
	for it, err := range parsed {
		if err != nil {
			return fmt.Errorf("item %d of the batch: %w", len(batch.Put)+1, err)
		}
		if batch.Put = append(batch.Put, it); len(batch.Put) > MaxBatch {
			return echo.NewHTTPError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the batch is past the limit of %d items", MaxBatch))
		}
	}
	if err := items.Apply(c.Request().Context(), batch); err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]int{"items": len(batch.Put)})
}

func jsonItems(data []byte) iter.Seq2[collection.Item, error] {
	return func(yield func(collection.Item, error) bool) {
		for value, err := range wire.Values(bytes.NewReader(data)) {
			var it collection.Item
			if err == nil {
				it, err = wire.ParseItem(value.Text)
			}
			if !yield(it, err) {
				return
			}
		}
	}
}

func (s *server) getItem(c echo.Context, items store.Collection) error {
	it, err := items.Get(c.Request().Context(), parameter(c, "id"))
	if err != nil {
		return err
	} else if wantsBinary(c) {
		return c.Blob(http.StatusOK, echo.MIMEOctetStream, signature.AppendItem(nil, it.Item))
	}
	return reply(c, http.StatusOK, wire.FromItem(it.Item))
}

func (s *server) deleteItem(c echo.Context, items store.Collection) error {
	if err := items.Apply(c.Request().Context(), collection.Batch{Delete: []string{parameter(c, "id")}}); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *server) listItems(c echo.Context, items store.Collection) error {
	limit, err := strconv.Atoi(cmp.Or(c.QueryParam("limit"), "100"))
	if err != nil || limit < 1 || limit > MaxPage {
		return signature.Invalid("limit", "must be a whole number from 1 to %d", MaxPage)
	}
	var page wire.Page
	for it, err := range items.After(c.Request().Context(), c.QueryParam("after"), limit+1) {
		if err != nil {
			return err
		} else if len(page.Items) == limit {
			page.Next = page.Items[limit-1].ID
			break
		}
		page.Items = append(page.Items, wire.Listed{ID: it.ID, Meta: wire.MetaOf(it.Meta), Preview: s.canShow(it)})
	}
	return reply(c, http.StatusOK, page)
}

func (s *server) canShow(it collection.Item) bool { return s.Originals != nil && it.Source != "" }

var errNoPreview = echo.NewHTTPError(http.StatusNotFound, "only files that were indexed from the server's own disk, and are still there unchanged, can be shown")

func (s *server) source(c echo.Context, items store.Collection) (string, error) {
	it, err := items.Get(c.Request().Context(), parameter(c, "id"))
	if err == nil && !s.canShow(it) {
		err = errNoPreview
	}
	return it.Source, err
}

func (s *server) preview(c echo.Context, items store.Collection) error {
	source, err := s.source(c, items)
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
	source, err := s.source(c, items)
	if err == nil && s.Originals.Serve(c.Response(), c.Request(), source) != nil {
		err = errNoPreview
	}
	return err
}
