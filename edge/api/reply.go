package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

func reply(c echo.Context, status int, value any) error {
	beginReply(c, status, echo.MIMEApplicationJSON)
	return wire.WriteLine(c.Response(), value)
}

func beginReply(c echo.Context, status int, contentType string) {
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	c.Response().WriteHeader(status)
}

// liftDeadline is for an answer that may be very long.
func liftDeadline(c echo.Context) {
	_ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Time{}) // a host may have none
}

func forbidden(detail string) error { return echo.NewHTTPError(http.StatusForbidden, detail) }

func tooLarge(format string, args ...any) error {
	return echo.NewHTTPError(http.StatusRequestEntityTooLarge, fmt.Sprintf(format, args...))
}

func retryLater(c echo.Context, status, seconds int, detail string) error {
	c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(seconds))
	return echo.NewHTTPError(status, detail)
}

// fail answers with a problem document.
func (s *server) fail(err error, c echo.Context) {
	if c.Response().Committed {
		panic(http.ErrAbortHandler) // so that half an answer cannot pass for a whole one
	}
	status, detail := s.explain(err, c)
	beginReply(c, status, "application/problem+json")
	problem := wire.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
	_ = wire.WriteLine(c.Response(), problem) // the client has gone
}

// statusClientGone is for logs and metrics, as in nginx: nobody is there to get it.
const statusClientGone = 499

// explain returns what a caller is told of an error. The server's own faults go to the log.
func (s *server) explain(err error, c echo.Context) (status int, detail string) {
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		return refusal.Code, fmt.Sprint(refusal.Message)
	}
	clientGone := c.Request().Context().Err() != nil
	switch {
	case errors.Is(err, signature.ErrInvalid):
		return http.StatusBadRequest, err.Error()
	case errors.Is(err, collection.ErrNotFound):
		return http.StatusNotFound, err.Error()
	case errors.Is(err, collection.ErrExists):
		return http.StatusConflict, err.Error()
	case clientGone && (errors.Is(err, context.Canceled) || errors.Is(err, errOverloaded)):
		return statusClientGone, err.Error()
	case errors.Is(err, errOverloaded):
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
		return http.StatusServiceUnavailable, err.Error()
	case errors.Is(err, store.ErrUnavailable):
		s.Log.Error("the store is unavailable", "error", err)
		if !isAdmin(c) {
			err = store.ErrUnavailable // a database's own words may name its files
		}
		return http.StatusServiceUnavailable, err.Error()
	case errors.Is(err, store.ErrFull):
		s.Log.Error("the store is full", "error", err)
		return http.StatusInsufficientStorage, store.ErrFull.Error()
	}
	s.Log.Error("request failed", "route", c.Path(), "error", err)
	return http.StatusInternalServerError, "the server's log has the cause"
}
