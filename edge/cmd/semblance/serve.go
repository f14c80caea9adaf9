package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/api/metrics"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/www"
)

type serveCommand struct {
	Listen      string        `default:"127.0.0.1:8080" env:"SEMBLANCE_LISTEN" help:"The address to listen on. Beyond loopback it needs tokens."`
	Where       storeFlags    `embed:""`
	AllowOrigin []string      `placeholder:"ORIGIN" env:"SEMBLANCE_ALLOW_ORIGIN" help:"Other sites whose pages may call the API, such as https://shop.example."`
	TLSCert     string        `name:"tls-cert" and:"tls" placeholder:"FILE" env:"SEMBLANCE_TLS_CERT" help:"Serve HTTPS with this certificate."`
	TLSKey      string        `name:"tls-key" and:"tls" placeholder:"FILE" env:"SEMBLANCE_TLS_KEY" help:"The certificate's key."`
	BehindProxy bool          `env:"SEMBLANCE_BEHIND_PROXY" help:"Take clients' addresses from X-Forwarded-For, as set by proxies on private networks. Needs tokens."`
	Rate        *float64      `placeholder:"N" env:"SEMBLANCE_RATE" help:"Requests a second for one token from one address; 0 is no limit. Default: 500, and no limit for administrators."`
	QueryTime   time.Duration `default:"30s" env:"SEMBLANCE_QUERY_TIME" help:"The longest that a query may take."`
	MaxRequests int64         `default:"512" env:"SEMBLANCE_MAX_REQUESTS" help:"The most requests in progress."`
	LogLevel    slog.Level    `default:"info" env:"SEMBLANCE_LOG_LEVEL" help:"debug logs every request; info logs writes and refusals; or warn, or error."`
	LogFormat   string        `default:"json" enum:"json,text" env:"SEMBLANCE_LOG_FORMAT" help:"json or text."`
}

const (
	// shutdownGrace is how long requests in flight have to finish.
	shutdownGrace = 10 * time.Second
	// transferTime is how long a client has to send a request, and to take its answer.
	transferTime = 2 * time.Minute
)

// check refuses settings that make no sense, or would open a server with no tokens to others.
func (cmd serveCommand) check(keys keyring) error {
	all, err := keys.List()
	switch {
	case err != nil:
		return err
	case cmd.Rate != nil && !(*cmd.Rate >= 0) || cmd.QueryTime <= 0 || cmd.MaxRequests <= 0:
		return errors.New("--query-time and --max-requests must be above 0, and --rate cannot be below it")
	case len(all) == 0 && !api.IsLoopback(cmd.Listen):
		return fmt.Errorf("refusing to listen on %q, beyond loopback, with no tokens: make one with semblance token", cmd.Listen)
	case len(all) == 0 && (cmd.BehindProxy || strings.Contains(strings.Join(cmd.AllowOrigin, ""), "*")):
		return errors.New("--behind-proxy, and --allow-origin with a *, need tokens: make one with semblance token")
	}
	for _, origin := range cmd.AllowOrigin {
		if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Host == "" || origin != strings.ToLower(u.Scheme+"://"+u.Host)) {
			return fmt.Errorf("--allow-origin %q must be a scheme and host in lower case, with no path, such as https://shop.example", origin)
		}
	}
	return nil
}

func (cmd serveCommand) Run(c *console) (err error) {
	// In PostgreSQL, tokens have connections of their own, so that a refusal never waits for searches.
	keys, err := cmd.Where.tokens(c)
	if err != nil {
		return err
	}
	defer keys.Close()
	if err := cmd.check(keys); err != nil {
		return err
	}
	keys.Required() // from here on, deleting the folder cannot open the server
	log := cmd.logger(c)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(log)
	db, dir, err := cmd.open(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// Every collection is read now, so that damage is found before any request.
	all, err := store.DescribeAll(c, db)
	if errors.Is(err, store.ErrUnavailable) {
		log.Warn("requests will fail until the store is whole", "error", err)
	} else if err != nil {
		return err
	}
	listener, address, err := cmd.listen()
	if err != nil {
		return err
	}
	options := api.Options{
		Catalog: db, App: www.Files, Log: log, Tokens: keys, Origins: cmd.AllowOrigin, Metrics: metrics.New(db),
		Limits: api.Limits{Rate: cmd.Rate, QueryTime: cmd.QueryTime, Requests: cmd.MaxRequests},
	}
	if dir != "" {
		_ = os.WriteFile(filepath.Join(dir, addressFile), []byte(address), 0o600) // a full disk must not stop searches
		defer os.Remove(filepath.Join(dir, addressFile))
		options.Originals = media.NewOriginals()
	}
	if cmd.BehindProxy {
		options.ClientAddress = echo.ExtractIPFromXFFHeader()
	}
	c.note("serving %s at %s", plural(len(all), "collection"), address)
	for _, description := range all {
		if dir != "" && keys.Required() && hasPathsAsIDs(c, db, description.Name) {
			log.Warn("search tokens will see absolute paths as IDs; index with --root to avoid that", "collection", description.Name)
		}
	}
	return serveUntil(c, listener, &http.Server{
		Handler: api.New(options), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: transferTime, WriteTimeout: 2*transferTime + cmd.QueryTime, IdleTimeout: transferTime,
	})
}

// open also returns the store's folder. PostgreSQL has none, and its servers show no files.
func (cmd serveCommand) open(ctx context.Context) (db database, dir string, err error) {
	if chosen, _ := cmd.Where.choose(""); chosen == inPostgres { // opening the tokens has reported any error
		db, err = cmd.Where.openPostgres(ctx, bolt.Write)
		return db, "", err
	}
	if dir, err = cmd.Where.folder(); err == nil {
		db, err = cmd.Where.openFolder(bolt.Write)
	}
	return db, dir, err
}

func (cmd serveCommand) logger(c *console) *slog.Logger {
	options := &slog.HandlerOptions{Level: cmd.LogLevel}
	if cmd.LogFormat == "text" {
		return slog.New(slog.NewTextHandler(c.messages, options))
	}
	return slog.New(slog.NewJSONHandler(c.messages, options))
}

// listen also returns the URL by which this machine reaches the server.
func (cmd serveCommand) listen() (listener net.Listener, address string, err error) {
	var certificate tls.Certificate
	if cmd.TLSCert != "" {
		if certificate, err = tls.LoadX509KeyPair(cmd.TLSCert, cmd.TLSKey); err != nil {
			return nil, "", err
		}
	}
	if listener, err = net.Listen("tcp", cmd.Listen); err != nil {
		return nil, "", err
	}
	bound := listener.Addr().(*net.TCPAddr)
	if address = bound.String(); bound.IP.IsUnspecified() {
		address = "localhost:" + strconv.Itoa(bound.Port)
	}
	if cmd.TLSCert == "" {
		return listener, "http://" + address, nil
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), "https://" + address, nil
}

func hasPathsAsIDs(ctx context.Context, db store.Catalog, name string) bool {
	c, err := db.Open(ctx, name)
	if err != nil {
		return false
	}
	for it, err := range c.After(ctx, "", 100) {
		if err == nil && it.Source.Path != "" && filepath.IsAbs(it.ID) {
			return true
		}
	}
	return false
}

func serveUntil(ctx context.Context, listener net.Listener, server *http.Server) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	slog.Info("shutting down")
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
