package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

func (s *server) putItem(c echo.Context, items store.Collection) error {
	data, isBinary, err := body(c, MaxBody)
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
	k := cost{most: s.Values}
	if err := k.add(it); err != nil {
		return err
	} else if err := s.put(c, items, k, []signature.Item{it}); err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]string{"id": it.ID})
}

func (s *server) putItems(c echo.Context, items store.Collection) error {
	data, isBinary, err := body(c, MaxBody)
	if err != nil {
		return err
	}
	parsed := wire.JSONItems(data)
	if isBinary {
		parsed = wire.BinaryItems(data)
	}
	var batch []signature.Item
	k := cost{most: s.Values}
	for it, err := range parsed {
		if err != nil {
			return fmt.Errorf("item %d of the batch: %w", len(batch)+1, err)
		}
		if batch = append(batch, it); len(batch) > MaxBatch {
			return tooLarge("the batch is past the limit of %d items", MaxBatch)
		} else if err := k.add(it); err != nil {
			return err
		}
	}
	if err := s.put(c, items, k, batch); err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]int{"items": len(batch)})
}

// put stores a batch. If it may not replace, items that are there exactly as they were
// sent are passed over, so that a batch whose answer was lost is safe to send again.
func (s *server) put(c echo.Context, items store.Collection, k cost, batch []signature.Item) error {
	replace, err := strconv.ParseBool(cmp.Or(c.QueryParam("replace"), "true"))
	if err != nil {
		return signature.Invalid("replace", "must be true or false")
	}
	return s.run(c, k, func(ctx context.Context) error {
		b := collection.Batch{Put: batch, KeepExisting: !replace || !grantOf(c).may(Admin)}
		if err := items.Apply(ctx, b); !errors.Is(err, collection.ErrExists) {
			return err
		}
		b.Put = slices.DeleteFunc(slices.Clone(batch), func(it signature.Item) bool {
			old, err := items.Get(ctx, it.ID)
			return err == nil && bytes.Equal(signature.AppendItem(nil, old), signature.AppendItem(nil, it))
		})
		return items.Apply(ctx, b)
	})
}

func (s *server) deleteItems(c echo.Context, items store.Collection) error {
	var request wire.Deletion
	if err := readJSON(c, MaxDeletion, &request); err != nil {
		return err
	} else if request.IDs == nil {
		return signature.Invalid("ids", "is missing")
	} else if err := items.Apply(c.Request().Context(), collection.Batch{Delete: request.IDs}); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *server) getItem(c echo.Context, items store.Collection) error {
	it, err := items.Get(c.Request().Context(), parameter(c, "id"))
	if err != nil {
		return err
	} else if wantsBinary(c) {
		return c.Blob(http.StatusOK, echo.MIMEOctetStream, signature.AppendItem(nil, it))
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return wire.WriteItem(c.Response(), it, false) // which unpacks a recording a window at a time
}

func (s *server) deleteItem(c echo.Context, items store.Collection) error {
	ctx, id := c.Request().Context(), parameter(c, "id")
	if _, err := items.Get(ctx, id); err != nil {
		return err
	} else if err := items.Apply(ctx, collection.Batch{Delete: []string{id}}); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *server) listItems(c echo.Context, items store.Collection) error {
	limit, err := strconv.Atoi(cmp.Or(c.QueryParam("limit"), "100"))
	if err != nil || limit < 1 || limit > MaxPage {
		return signature.Invalid("limit", "must be a whole number from 1 to %d", MaxPage)
	}
	if wantsBinary(c) {
		return listSignatures(c, items, limit)
	}
	var page wire.Page
	for it, err := range items.After(c.Request().Context(), c.QueryParam("after"), limit+1) {
		if err != nil {
			return err
		} else if len(page.Items) == limit {
			page.Next = page.Items[limit-1].ID
			break
		}
		listed := wire.Listed{ID: it.ID, Meta: wire.MetaOf(it.Meta)}
		if grantOf(c).may(Admin) {
			listed.Preview, listed.Origin = s.canShow(it), it.Source.Origin
		}
		page.Items = append(page.Items, listed)
	}
	return reply(c, http.StatusOK, page)
}

// listSignatures gives a page as binary items. It ends early if they are large.
func listSignatures(c echo.Context, items store.Collection, limit int) error {
	if !grantOf(c).may(Admin) {
		return echo.NewHTTPError(http.StatusForbidden, "signatures need a token that can admin")
	}
	var page []byte
	for it, err := range items.After(c.Request().Context(), c.QueryParam("after"), limit) {
		if err != nil {
			return err
		} else if page = signature.AppendItem(page, it); len(page) > MaxBody/32 {
			break
		}
	}
	return c.Blob(http.StatusOK, echo.MIMEOctetStream, page)
}

func (s *server) canShow(it signature.Item) bool {
	return s.Originals != nil && it.Source.Path != ""
}

var errNoPreview = echo.NewHTTPError(http.StatusNotFound, "only files that were indexed from the server's own disk, and are still there unchanged, can be shown")

func (s *server) source(c echo.Context, items store.Collection) (signature.Source, error) {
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
	if takeTime(c); err == nil && s.Originals.Serve(c.Response(), c.Request(), source) != nil {
		err = errNoPreview
	}
	return err
}
