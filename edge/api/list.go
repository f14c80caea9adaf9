package api

import (
	"bufio"
	"cmp"
	"context"
	"iter"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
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
		return s.listSignatures(c, items, limit)
	}
	var page wire.Page
	// One more than the limit shows that there is another page.
	err = s.eachListed(c, items, limit+1, func(it signature.Item) (more bool) {
		if len(page.Items) == limit {
			page.Next = page.Items[limit-1].ID
			return false
		}
		entry := wire.Listed{ID: it.ID, Meta: wire.MetaOf(it.Meta), Preview: s.canShow(it), Origin: it.Source.Origin}
		page.Items = append(page.Items, entry)
		return true
	})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, page)
}

// eachListed visits the items that the query string asks for, in order and as the caller may see
// them, until visit wants no more. About n are expected to be wanted.
func (s *server) eachListed(c echo.Context, items store.Collection, n int, visit func(signature.Item) bool) error {
	admits, err := filterIn(c)
	if err != nil {
		return err
	}
	hidden := false
	if !isAdmin(c) {
		hidden, err = s.hidesPaths(c, items)
		if err != nil {
			return err
		}
	}
	after := c.QueryParam("after")
	return s.run(c, cost{}, func(ctx context.Context) error {
		source := allAfter(ctx, items, after, n)
		if hidden {
			// The order must be that of the public IDs, or "after" could be used to spell out a path.
			source = items.Export(ctx)
		}
		for it, err := range source {
			if err != nil {
				return err
			}
			if it.ID <= after {
				continue
			}
			if !isAdmin(c) && !hidden {
				it = s.public(c, it)
			}
			if admits(it.Meta) && !visit(it) {
				return nil
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return nil
	})
}

func filterIn(c echo.Context) (admits func(meta []byte) bool, err error) {
	var filter collection.Filter
	if text := c.QueryParam("filter"); text != "" {
		if err := filter.UnmarshalJSON([]byte(text)); err != nil {
			return nil, err
		}
	}
	return filter.Admitter()
}

// allAfter yields every item after an ID. It asks for n at first and then for ever more, since
// putting all of a collection in order takes far longer than finding its first few.
func allAfter(ctx context.Context, items store.Collection, after string, n int) iter.Seq2[signature.Item, error] {
	return func(yield func(signature.Item, error) bool) {
		for ; ; n = min(n, store.Everything/16) * 16 {
			count := 0
			for it, err := range items.After(ctx, after, n) {
				if !yield(it, err) || err != nil {
					return
				}
				after = it.ID
				count++
			}
			if count < n {
				return
			}
		}
	}
}

// signaturePageBytes is the size at which a page of signatures ends early.
const signaturePageBytes = 2 << 20

// listSignatures gives a page as binary items.
func (s *server) listSignatures(c echo.Context, items store.Collection, limit int) error {
	if !isAdmin(c) {
		return forbidden("signatures need a token that can admin")
	}
	var page []byte
	count := 0
	err := s.eachListed(c, items, limit, func(it signature.Item) (more bool) {
		page = signature.AppendItem(page, it)
		count++
		return count < limit && len(page) <= signaturePageBytes
	})
	if err != nil {
		return err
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
