//go:build js

package main

import (
	"context"
	"syscall/js"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/internal/bridge"
)

// archives holds the open files. The package runs one operation on each at a time.
var archives = map[int]*archive.Archive{}

func init() {
	operations["openArchive"] = openArchive
	operations["searchArchive"] = searchArchive
	operations["getFromArchive"] = func(request js.Value) (any, error) {
		return ifFound(archiveOf(request).Get(during(request), request.Get("id").String()))
	}
	operations["pageOfArchive"] = func(request js.Value) (any, error) {
		items, err := archiveOf(request).Page(during(request), request.Get("first").Int(), request.Get("n").Int())
		return list(items, storedOf), err
	}
	operations["closeArchive"] = func(request js.Value) (any, error) {
		delete(archives, request.Get("handle").Int())
		return nil, nil
	}
}

func archiveOf(request js.Value) *archive.Archive { return archives[request.Get("handle").Int()] }

type requestKey struct{}

// during carries a request to fetchRanges, since each has its own way to fetch, and to abort.
func during(request js.Value) context.Context {
	return context.WithValue(context.Background(), requestKey{}, request)
}

func fetchRanges(ctx context.Context, ranges []archive.Range) ([][]byte, error) {
	request := ctx.Value(requestKey{}).(js.Value)
	parts, err := bridge.Await(request.Call("fetch", list(ranges, func(r archive.Range) any { return []any{r.Offset, r.Length} })))
	if err != nil {
		return nil, err
	}
	return each(parts, bridge.FromJS[byte]), nil
}

func openArchive(request js.Value) (any, error) {
	a, err := archive.Open(during(request), fetchRanges)
	if err != nil {
		return nil, err
	}
	lastHandle++
	archives[lastHandle], defined[a.Profile().Name] = a, a.Profile()
	return object{"handle": lastHandle, "items": a.Len(), "profile": a.Profile().Name}, nil
}

// searchArchive calls the request's method soFar(results) after each round.
func searchArchive(request js.Value) (any, error) {
	a := archiveOf(request)
	q, err := readQuery(request, a.Profile())
	if err != nil {
		return nil, err
	}
	if q.Item, err = readSubject(request.Get("query")); err != nil {
		return nil, err
	}
	answer, err := a.SearchInRounds(during(request), q, func(results []refine.Result) { request.Call("soFar", list(results, resultOf)) })
	return answerOf(answer), err
}
