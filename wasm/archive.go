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
		return ifFound(archiveOf(request).Get(contextOf(request), request.Get("id").String()))
	}
	operations["pageOfArchive"] = pageOfArchive
	operations["closeArchive"] = func(request js.Value) (any, error) {
		delete(archives, request.Get("handle").Int())
		return nil, nil
	}
}

func archiveOf(request js.Value) *archive.Archive { return archives[request.Get("handle").Int()] }

type requestKey struct{}

// contextOf carries a request to fetchRanges, since each has its own way to fetch, and to abort.
func contextOf(request js.Value) context.Context {
	return context.WithValue(context.Background(), requestKey{}, request)
}

func fetchRanges(ctx context.Context, ranges []archive.Range) ([][]byte, error) {
	request := ctx.Value(requestKey{}).(js.Value)
	wanted := toArray(ranges, func(r archive.Range) any { return []any{r.Offset, r.Length} })
	parts, err := bridge.Await(request.Call("fetch", wanted))
	if err != nil {
		return nil, err
	}
	return fromArray(parts, bridge.FromJS[byte]), nil
}

func openArchive(request js.Value) (any, error) {
	a, err := archive.Open(contextOf(request), fetchRanges)
	if err != nil {
		return nil, err
	}
	lastHandle++
	archives[lastHandle] = a
	defined[a.Profile().Name] = a.Profile()
	return object{"handle": lastHandle, "items": a.Len(), "profile": definitionOf(a.Profile())}, nil
}

// pageOfArchive reads n items, and returns those that the filter admits.
func pageOfArchive(request js.Value) (any, error) {
	admits, err := readAdmitter(request)
	if err != nil {
		return nil, err
	}
	items, err := archiveOf(request).Page(contextOf(request), request.Get("first").Int(), request.Get("n").Int())
	admitted := []any{}
	for _, it := range items {
		if admits(it.Meta) {
			admitted = append(admitted, storedOf(it))
		}
	}
	return admitted, err
}

// searchArchive calls the request's method soFar(results) after each round.
func searchArchive(request js.Value) (any, error) {
	a := archiveOf(request)
	q, err := readQuery(request, a.Profile())
	if err != nil {
		return nil, err
	}
	q.Item, err = readSubject(request.Get("query"))
	if err != nil {
		return nil, err
	}
	q.SoFar = func(results []refine.Result) { request.Call("soFar", toArray(results, resultOf)) }
	answer, err := a.Search(contextOf(request), q)
	return answerOf(answer), err
}
