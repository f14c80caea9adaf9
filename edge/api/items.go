package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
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
	data, err := readBody(c, MaxBody)
	if err != nil {
		return err
	}
	it, err := parseOneItem(data)
	if err != nil {
		return err
	}
	it.ID = parameter(c, "id")
	total := cost{valuesLimit: s.Values}
	if err := total.add(it); err != nil {
		return err
	}
	if err := s.put(c, items, total, []signature.Item{it}); err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]string{"id": it.ID})
}

func (s *server) putItems(c echo.Context, items store.Collection) error {
	data, err := readBody(c, MaxBody)
	if err != nil {
		return err
	}
	parsed := wire.JSONItems(data)
	if signature.IsBinary(data) {
		parsed = wire.BinaryItems(data)
	}
	var batch []signature.Item
	total := cost{valuesLimit: s.Values}
	for it, err := range parsed {
		if err != nil {
			return fmt.Errorf("item %d of the batch: %w", len(batch)+1, err)
		}
		if len(batch) == MaxBatch {
			return tooLarge("the batch is past the limit of %d items", MaxBatch)
		}
		if err := total.add(it); err != nil {
			return err
		}
		batch = append(batch, it)
	}
	if err := s.put(c, items, total, batch); err != nil {
		return err
	}
	return reply(c, http.StatusOK, map[string]int{"items": len(batch)})
}

// put stores a batch. If it may not replace, items that are there exactly as they were
// sent are passed over, so that a batch whose answer was lost is safe to send again.
func (s *server) put(c echo.Context, items store.Collection, total cost, batch []signature.Item) error {
	replace, err := strconv.ParseBool(cmp.Or(c.QueryParam("replace"), "true"))
	if err != nil {
		return signature.Invalid("replace", "must be true or false")
	}
	// What is compared below must be what the collection keeps.
	for i, it := range batch {
		batch[i], err = it.Stored()
		if err != nil {
			return fmt.Errorf("item %.80q: %w", it.ID, err)
		}
	}
	replace = replace && grantOf(c).may(Write)
	if !isAdmin(c) {
		markAsRemote(batch, grantOf(c))
	}
	return s.run(c, total, func(ctx context.Context) error {
		change := collection.Batch{Put: batch, KeepExisting: !replace}
		if err := items.Apply(ctx, change); !errors.Is(err, collection.ErrExists) {
			return err
		}
		change.Put = slices.DeleteFunc(slices.Clone(batch), func(it signature.Item) bool {
			old, err := items.Get(ctx, it.ID)
			return err == nil && bytes.Equal(signature.AppendItem(nil, old), signature.AppendItem(nil, it))
		})
		return items.Apply(ctx, change)
	})
}

func (s *server) patchItem(c echo.Context, items store.Collection) error {
	var request wire.Patch
	if err := readJSON(c, MaxPatch, &request, json.RejectUnknownMembers(true)); err != nil {
		return err
	}
	if request.Meta.Kind() != '{' {
		return signature.Invalid("meta", "must be a JSON object")
	}
	_ = request.Meta.Compact() // it has just been read
	given := parameter(c, "id")
	stored, err := s.storedID(c, items, given)
	if err != nil {
		return err
	}
	err = s.run(c, cost{}, func(ctx context.Context) error {
		return items.Apply(ctx, collection.Batch{Patch: []collection.Patch{{ID: stored, Meta: request.Meta}}})
	})
	if err != nil {
		return withGivenID(err, stored, given)
	}
	return reply(c, http.StatusOK, map[string]string{"id": given})
}

func (s *server) deleteItems(c echo.Context, items store.Collection) (err error) {
	var request wire.Deletion
	if err := readJSON(c, MaxDeletion, &request); err != nil {
		return err
	}
	if request.IDs == nil {
		return signature.Invalid("ids", "is missing")
	}
	for i, id := range request.IDs {
		request.IDs[i], err = s.storedID(c, items, id)
		if err != nil {
			return err
		}
	}
	return deleteAndReply(c, items, request.IDs...)
}

func (s *server) deleteItem(c echo.Context, items store.Collection) error {
	it, err := s.namedItem(c, items)
	if err != nil {
		return err
	}
	return deleteAndReply(c, items, it.ID)
}

func deleteAndReply(c echo.Context, items store.Collection, ids ...string) error {
	if err := items.Apply(c.Request().Context(), collection.Batch{Delete: ids}); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// namedItem returns the item that a route names.
func (s *server) namedItem(c echo.Context, items store.Collection) (signature.Item, error) {
	id, err := s.storedID(c, items, parameter(c, "id"))
	if err != nil {
		return signature.Item{}, err
	}
	return items.Get(c.Request().Context(), id)
}

func (s *server) getItem(c echo.Context, items store.Collection) error {
	it, err := s.namedItem(c, items)
	if err != nil {
		return err
	}
	contentType := echo.MIMEApplicationJSON
	if wantsBinary(c) {
		contentType = echo.MIMEOctetStream
	}
	beginReply(c, http.StatusOK, contentType)
	return wire.WriteItem(c.Response(), it, wantsBinary(c))
}
