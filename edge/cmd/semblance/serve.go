package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/www"
)

type serveCommand struct {
	Listen string    `default:"127.0.0.1:8080" env:"SEMBLANCE_LISTEN" help:"The address to listen on."`
	Where  dataFlags `embed:""`
}

// shutdownGrace is how long requests in flight have to finish.
const shutdownGrace = 10 * time.Second

func (cmd serveCommand) Run(c *console) (err error) {
	if !api.IsLoopback(cmd.Listen) {
		return fmt.Errorf("refusing to listen on %q: the server has no access control, so it listens on loopback only, such as 127.0.0.1:8080", cmd.Listen)
	}
	db, err := cmd.Where.open(bolt.Write)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// Every collection is read now, so that damage is found before any request.
	all, err := store.DescribeAll(c, db)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", cmd.Listen)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           api.New(api.Options{Catalog: db, App: www.Files, Originals: media.NewOriginals()}),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	c.note("serving %s at http://%s", plural(len(all), "collection"), listener.Addr())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-c.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
