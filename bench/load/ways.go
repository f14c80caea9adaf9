package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/api/metrics"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/tokens"
	"github.com/semblance/semblance/edge/wire"
)

const collectionName = "load"

// replaced is the item that the nth write sends again. Writes range over the whole collection.
func replaced(stored []signature.Item, n int) signature.Item { return stored[n*7919%len(stored)] }

func checkResults(got, items int) error {
	if want := min(collection.DefaultN, items); got != want {
		return fmt.Errorf("%d results, not %d", got, want)
	}
	return nil
}

func inProcess(ctx context.Context, c store.Collection, stored, queries []signature.Item) func() caller {
	search := func(n int) error {
		answer, err := c.Search(ctx, collection.Query{Item: queries[n%len(queries)]})
		if err != nil {
			return err
		}
		return checkResults(len(answer.Results), len(stored))
	}
	write := func(n int) error {
		return c.Apply(ctx, collection.Batch{Put: []signature.Item{replaced(stored, n)}})
	}
	return func() caller { return caller{search, write, func() {}} }
}

type server struct {
	*httptest.Server
	token string
}

// startServer serves as semblance serve does, with a token, logs and metrics.
func startServer(catalog store.Catalog, dir string) (server, error) {
	keys := tokens.In(dir)
	token, _, err := keys.Create("load", []api.Right{api.Admin}, nil)
	if err != nil {
		return server{}, err
	}
	handler := api.New(api.Options{
		Catalog:   catalog,
		Tokens:    keys,
		Metrics:   metrics.New(catalog),
		Originals: media.NewOriginals(),
		Log:       slog.New(slog.NewJSONHandler(io.Discard, nil)),
	})
	return server{httptest.NewServer(handler), token}, nil
}

func (s server) request(route string, it signature.Item, inBinary bool) []byte {
	var body bytes.Buffer
	_ = wire.WriteItem(&body, it, inBinary) // the item is valid, and a buffer never fails
	const format = "POST /v1/collections/%s/%s HTTP/1.1\r\n" +
		"Host: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
	return fmt.Appendf(nil, format, collectionName, route, s.token, body.Len(), body.Bytes())
}

// overHTTP gives each client a bare connection and searches that are ready to send, since
// whatever the clients spend is taken from the server's cores.
func (s server) overHTTP(stored, queries []signature.Item, inBinary bool) func() caller {
	var searches [][]byte
	for _, q := range queries {
		searches = append(searches, s.request("search", q, inBinary))
	}
	return func() caller {
		connection, err := net.Dial("tcp", s.Listener.Addr().String())
		if err != nil {
			fail := func(int) error { return err }
			return caller{fail, fail, func() {}}
		}
		in := bufio.NewReader(connection)
		var answer bytes.Buffer
		send := func(request []byte) error {
			if _, err := connection.Write(request); err != nil {
				return err
			}
			response, err := http.ReadResponse(in, nil)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			answer.Reset()
			_, err = answer.ReadFrom(response.Body)
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s: %s", response.Status, &answer)
			}
			return err
		}
		search := func(n int) error {
			if err := send(searches[n%len(searches)]); err != nil {
				return err
			}
			return checkResults(bytes.Count(answer.Bytes(), []byte(`"distance":`)), len(stored))
		}
		write := func(n int) error { return send(s.request("items", replaced(stored, n), inBinary)) }
		return caller{search, write, func() { connection.Close() }}
	}
}
