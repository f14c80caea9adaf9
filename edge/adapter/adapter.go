//go:build js

// Package adapter runs an [http.Handler] on Cloudflare Workers, with headers, streamed
// bodies and cancellation. adapter.ts is its JavaScript half. Nothing but the Worker's
// main imports it, so another adapter can take its place.
//
// A Go instance must belong to one Durable Object. One that is shared in a plain Worker
// may only run handlers that never wait.
package adapter

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/semblance/semblance/internal/bridge"
)

// Serve has a handler answer the instance's requests, and never returns. A panic ends the
// instance, whose state may be broken, unless it is [http.ErrAbortHandler].
func Serve(handler http.Handler) {
	cancels := map[int]context.CancelFunc{}
	js.Global().Set("cancel", js.FuncOf(func(_ js.Value, args []js.Value) any {
		if cancel := cancels[args[0].Int()]; cancel != nil {
			cancel()
		}
		return nil
	}))
	js.Global().Set("handle", js.FuncOf(func(_ js.Value, args []js.Value) any {
		ctx, cancel := context.WithCancel(context.Background())
		number := args[0].Int()
		cancels[number] = cancel
		go func() {
			serve(ctx, handler, args[1].String(), args[2])
			cancel()
			delete(cancels, number)
		}()
		return nil
	}))
	select {}
}

func serve(ctx context.Context, handler http.Handler, head string, exchange js.Value) {
	w := &response{ctx: ctx, exchange: exchange, header: http.Header{}}
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			exchange.Call("abort")
		default:
			panic(cause)
		}
	}()
	r, err := newRequest(ctx, head, exchange)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else {
		handler.ServeHTTP(w, r)
	}
	_ = w.send(true) // the client has gone
}

// newRequest reads lines: the method, the URL, and then each header's name and value.
func newRequest(ctx context.Context, head string, exchange js.Value) (*http.Request, error) {
	lines := strings.Split(head, "\n")
	address, err := url.ParseRequestURI(lines[1])
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	header := http.Header{}
	for rest := lines[2:]; len(rest) > 1; rest = rest[2:] {
		header.Add(rest[0], rest[1])
	}
	length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil {
		length = -1
	}
	reading, stop := context.WithCancel(ctx)
	r := &http.Request{
		Method:        lines[0],
		URL:           address,
		Host:          address.Host,
		RequestURI:    address.RequestURI(),
		RemoteAddr:    net.JoinHostPort(header.Get("CF-Connecting-IP"), "0"),
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        header,
		ContentLength: length,
		Body:          &body{ctx: reading, stop: stop, exchange: exchange, left: length},
	}
	return r.WithContext(ctx), nil
}

// chunkBytes is the most that crosses to or from JavaScript at once.
const chunkBytes = 64 << 10

// body is a request's. Closing it ends a read that is waiting.
type body struct {
	ctx      context.Context
	stop     func()
	exchange js.Value
	left     int64 // negative if unknown
}

func (b *body) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, io.EOF
	}
	if err := b.ctx.Err(); err != nil || len(p) == 0 {
		return 0, err
	}
	chunk, err := bridge.AwaitContext(b.ctx, b.exchange.Call("read", min(len(p), chunkBytes)))
	switch {
	case err != nil:
		return 0, err
	case chunk.Truthy():
		n := js.CopyBytesToGo(p, chunk)
		b.left -= int64(n)
		return n, nil
	case b.left > 0:
		return 0, io.ErrUnexpectedEOF
	}
	return 0, io.EOF
}

func (b *body) Close() error {
	b.stop()
	return nil
}

// response is sent whole if it is short, and otherwise as fast as the client takes it.
type response struct {
	ctx      context.Context
	exchange js.Value
	header   http.Header
	status   int
	begun    bool
	waiting  []byte
}

func (w *response) Header() http.Header { return w.header }

func (w *response) WriteHeader(status int) {
	if w.status == 0 {
		w.status = status
	}
}

func (w *response) Write(p []byte) (n int, err error) {
	w.WriteHeader(http.StatusOK)
	for n < len(p) && err == nil {
		some := p[n:min(len(p), n+chunkBytes-len(w.waiting))]
		w.waiting = append(w.waiting, some...)
		n += len(some)
		if len(w.waiting) == chunkBytes {
			err = w.send(false)
		}
	}
	return n, err
}

// Flush implements [http.Flusher].
func (w *response) Flush() { _ = w.send(false) } // the next write reports a client that has gone

func (w *response) send(last bool) error {
	chunk := bridge.ToJS(w.waiting)
	w.waiting = w.waiting[:0]
	if !w.begun {
		w.WriteHeader(http.StatusOK)
		var lines strings.Builder
		_ = w.header.Write(&lines) // a builder never fails
		w.begun = true
		if last {
			w.exchange.Call("respond", w.status, lines.String(), chunk)
			return nil
		}
		w.exchange.Call("respond", w.status, lines.String())
	}
	_, err := bridge.AwaitContext(w.ctx, w.exchange.Call("write", chunk, last))
	if err != nil {
		w.exchange.Call("abort")
	}
	return err
}
