//go:build js

package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"iter"
	"slices"
	"strings"
	"syscall/js"

	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/durable"
	"github.com/semblance/semblance/internal/bridge"
)

// host is [durable.Storage] and [durable.Peers], over the functions of src/objects.ts.
type host struct{ functions js.Value }

func (h host) call(name string, args ...any) (result js.Value, err error) {
	defer func() {
		if err != nil && strings.Contains(err.Error(), "SQLITE_FULL") {
			err = fmt.Errorf("%w: %w", store.ErrFull, err)
		}
	}()
	defer bridge.Catch(&err)
	return h.functions.Call(name, args...), nil
}

func (h host) await(ctx context.Context, name string, args ...any) (js.Value, error) {
	return bridge.AwaitContext(ctx, h.functions.Call(name, args...))
}

// take appends an array's bytes and frees it, which Go would otherwise do only at its next collection.
func take(into []byte, array js.Value) []byte {
	n := array.Length()
	into = slices.Grow(into, n)[:len(into)+n]
	js.CopyBytesToGo(into[len(into)-n:], array)
	array.Get("buffer").Call("transfer", 0)
	return into
}

func textOrNil(value js.Value) []byte {
	if value.Type() != js.TypeString {
		return nil
	}
	return []byte(value.String())
}

func arrayOf(s durable.Statement) []any {
	array := []any{s.SQL}
	for _, value := range s.Arguments {
		if data, ok := value.([]byte); ok {
			value = bridge.ToJS(data)
		}
		array = append(array, value)
	}
	return array
}

func (h host) State() ([]byte, error) {
	state, err := h.call("state")
	return textOrNil(state), err
}

func (h host) SetState(state []byte) error {
	_, err := h.call("setState", string(state))
	return err
}

func (h host) Blob(into []byte, query durable.Statement) ([]byte, error) {
	array, err := h.call("blob", arrayOf(query))
	if err != nil {
		return nil, err
	}
	return take(into, array), nil
}

// Transact gathers the statements first. A callback into Go would let other goroutines run within the transaction.
func (h host) Transact(statements iter.Seq[durable.Statement]) error {
	var all []any
	for s := range statements {
		all = append(all, arrayOf(s))
	}
	_, err := h.call("transact", all)
	return err
}

func (h host) Erase() error {
	_, err := h.await(context.Background(), "erase")
	return err
}

func (h host) Peek(ctx context.Context, object string) (state []byte, memory int, err error) {
	seen, err := h.await(ctx, "peek", object)
	if err != nil {
		return nil, 0, err
	}
	return textOrNil(seen.Get("state")), seen.Get("memory").Int(), nil
}

func (h host) Send(ctx context.Context, object, method string, body []byte) ([]byte, error) {
	reply, err := h.await(ctx, "send", object, method, bridge.ToJS(body))
	if err != nil {
		return nil, err
	}
	return take(nil, reply), nil
}

func (h host) SetListed(ctx context.Context, name string, listed bool) error {
	_, err := h.await(ctx, "setListed", name, listed)
	return err
}

func (h host) Listed(ctx context.Context) (names []string, err error) {
	list, err := h.await(ctx, "listed")
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(textOrNil(list), &names)
	return names, err
}
