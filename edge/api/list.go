package api

import (
	"bufio"
	"cmp"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

func (s *server) listItems(c echo.Context, items store.Collection) error {
	limit, err := strconv.Atoi(cmp.Or(c.QueryParam("limit"), "100"))
	if err != nil || limit < 1 || limit > MaxPage {
		return signature.Invalid("limit", "must be a whole number from 1 to %d", MaxPage)
	}
	if wantsBinary(c) {
		return listSignatures(c, items, limit)
	}
	listed, err := s.itemsAfter(c, items, limit+1) // one more shows that there is another page
	if err != nil {
		return err
	}
	var page wire.Page
	if len(listed) > limit {
		listed = listed[:limit]
		page.Next = listed[limit-1].ID
	}
	page.Items = listed
	return reply(c, http.StatusOK, page)
}

// itemsAfter lists up to n items as the caller may see them.
func (s *server) itemsAfter(c echo.Context, items store.Collection, n int) (listed []wire.Listed, err error) {
	ctx := c.Request().Context()
	after := c.QueryParam("after")
	hidden := false
	if !isAdmin(c) {
		hidden, err = s.hidesPaths(c, items)
		if err != nil {
			return nil, err
		}
	}
	source := items.After(ctx, after, n)
	if hidden {
		// The order must be that of the public IDs, or "after" could be used to spell out a path.
		source = items.Export(ctx)
	}
	for it, err := range source {
		if err != nil {
			return nil, err
		}
		if it.ID <= after {
			continue
		}
		if !isAdmin(c) && !hidden {
			it = s.public(c, it)
		}
		entry := wire.Listed{ID: it.ID, Meta: wire.MetaOf(it.Meta), Preview: s.canShow(it), Origin: it.Source.Origin}
		listed = append(listed, entry)
		if len(listed) == n {
			break
		}
	}
	return listed, nil
}

// signaturePageBytes is the size at which a page of signatures ends early.
const signaturePageBytes = 2 << 20

// listSignatures gives a page as binary items.
func listSignatures(c echo.Context, items store.Collection, limit int) error {
	if !isAdmin(c) {
		return forbidden("signatures need a token that can admin")
	}
	var page []byte
	for it, err := range items.After(c.Request().Context(), c.QueryParam("after"), limit) {
		if err != nil {
			return err
		}
		page = signature.AppendItem(page, it)
		if len(page) > signaturePageBytes {
			break
		}
	}
	return c.Blob(http.StatusOK, echo.MIMEOctetStream, page)
}

func (s *server) export(c echo.Context, items store.Collection) error {
	liftDeadline(c)
	inBinary := wantsBinary(c)
	contentType := "application/jsonl"
	if inBinary {
		contentType = echo.MIMEOctetStream
	}
	// Nothing is sent until the buffer fills, so an early error still gets its own status.
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	out := bufio.NewWriterSize(c.Response(), 64<<10)
	for it, err := range items.Export(c.Request().Context()) {
		if err != nil {
			return err
		}
		if err := wire.WriteItem(out, it, inBinary); err != nil {
			return err
		}
	}
	return out.Flush()
}
