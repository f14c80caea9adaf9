package api

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// Right is something that a token may do. docs/server.md lists the routes of each.
type Right string

// The rights. Search includes Match, Write includes Add, and Admin includes all.
const (
	Match   Right = "match"
	Search  Right = "search"
	Add     Right = "add"
	Write   Right = "write"
	Monitor Right = "monitor"
	Admin   Right = "admin"

	// anyToken is what a route needs if every token may use it.
	anyToken Right = ""
)

// Grant is what one token may do.
type Grant struct {
	// ID stands for the token in logs and lists. It is no secret.
	ID  string  `json:"id"`
	Can []Right `json:"can"`
	// Collections, if not empty, are the only ones that the token reaches.
	Collections []string `json:"collections,omitempty"`
}

// Tokens is where a server's tokens are kept. It is asked at every request, so that
// a change takes effect at once.
type Tokens interface {
	// Required reports whether requests need a token. If not, the server answers only
	// to loopback names, and anyone there may do anything.
	Required() bool
	// Find returns the grant of the token with a [Hash], or nil.
	Find(hash string) (*Grant, error)
}

// Hash is the form in which a token is kept. Tokens are random, so a quick hash is enough.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func (g *Grant) may(r Right) bool {
	return r == anyToken || slices.ContainsFunc(g.Can, func(has Right) bool {
		return has == r || has == Admin || has == Search && r == Match || has == Write && r == Add
	})
}

// rights lists all that the token may do, with the rights that its own include.
func (g *Grant) rights() []Right {
	all := []Right{Match, Search, Add, Write, Monitor, Admin}
	return slices.DeleteFunc(all, func(r Right) bool { return !g.may(r) })
}

func (g *Grant) reaches(collection string) bool {
	return len(g.Collections) == 0 || slices.Contains(g.Collections, collection)
}

// owner is whoever calls a server that has no tokens.
var owner = &Grant{Can: []Right{Admin}}

const grantKey = "grant"

// grantOf returns nil until the caller is known.
func grantOf(c echo.Context) *Grant {
	g, _ := c.Get(grantKey).(*Grant)
	return g
}

func isAdmin(c echo.Context) bool {
	g := grantOf(c)
	return g != nil && g.may(Admin)
}

// identify returns nil for a caller with no valid token.
func (s *server) identify(r *http.Request) (*Grant, error) {
	if s.Tokens == nil || !s.Tokens.Required() {
		return owner, s.ownPagesOnly(r)
	}
	scheme, token, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = "" // no token has this hash, but tokens that cannot be reached should say so
	}
	return s.Tokens.Find(Hash(strings.TrimSpace(token)))
}

var errNoToken = echo.NewHTTPError(http.StatusUnauthorized,
	"this server needs a valid token, as Authorization: Bearer …")

// needs lets through only callers with a right and within their rate, whose query string has
// no parameters but the given ones.
func (s *server) needs(r Right, parameters ...string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			g, err := s.identify(c.Request())
			if err != nil {
				return err
			}
			c.Set(grantKey, g)
			name := parameter(c, "collection")
			aboutCollections := name != "" || r == Monitor // metrics tell of them all
			switch {
			case !s.withinRate(c, g):
				return retryLater(c, http.StatusTooManyRequests, 1, "too many requests a second from this client")
			case g == nil:
				c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
				return errNoToken
			case !g.may(r):
				return forbidden(fmt.Sprintf("this needs a token that can %s", r))
			case aboutCollections && !g.reaches(name):
				return forbidden("this token is held to other collections")
			}
			if err := refuseUnknown(c, parameters...); err != nil {
				return err
			}
			return s.admit(c, next)
		}
	}
}
