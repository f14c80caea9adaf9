package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/api/metrics"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/location"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/bolt"
	"github.com/semblance/semblance/www"
)

type serveCommand struct {
	Listen string     `default:"127.0.0.1:8080" env:"LISTEN" help:"The address. Beyond loopback it needs tokens."`
	Where  storeFlags `embed:""`

	AllowOrigin []string `placeholder:"ORIGIN" env:"ALLOW_ORIGIN" help:"Other sites whose pages may call the API."`

	TLSCert string `name:"tls-cert" and:"tls" placeholder:"FILE" env:"TLS_CERT" help:"A certificate, for HTTPS."`
	TLSKey  string `name:"tls-key" and:"tls" placeholder:"FILE" env:"TLS_KEY" help:"The certificate's key."`

	BehindProxy bool `env:"BEHIND_PROXY" help:"Take clients' addresses from X-Forwarded-For. Needs tokens."`
	Proxies     int  `default:"1" env:"PROXIES" help:"With --behind-proxy, how many proxies a request passes through."`

	Rate *float64 `placeholder:"N" env:"RATE" help:"${rate}"`

	QueryTime   time.Duration `default:"30s" env:"QUERY_TIME" help:"The longest that a query may take."`
	MaxRequests int64         `default:"512" env:"MAX_REQUESTS" help:"The most requests in progress."`

	LogLevel  slog.Level `default:"info" env:"LOG_LEVEL" help:"debug (every request), info (writes), warn or error."`
	LogFormat string     `default:"json" enum:"json,text" env:"LOG_FORMAT" help:"json or text."`
}

const rateHelp = "Requests a second for one token from one address; 0 is no limit. " +
	"Default: 500, and no limit for administrators."

const (
	// shutdownGrace is how long requests in flight have to finish.
	shutdownGrace = 10 * time.Second
	// transferTime is how long a client has to send a request, and to take its answer.
	transferTime = 2 * time.Minute
)

func (cmd serveCommand) Run(ctx context.Context, c *console.Console) error {
	where, err := cmd.Where.typed().Choose()
	if err != nil {
		return err
	}
	// In PostgreSQL, tokens have connections of their own, so that a refusal never waits for searches.
	return where.WithTokens(ctx, func(keys location.Keyring) error {
		if err := cmd.check(keys); err != nil {
			return err
		}
		keys.Required() // from here on, deleting the folder cannot open the server
		defer slog.SetDefault(slog.Default())
		slog.SetDefault(cmd.logger(c.Messages))
		db, err := where.Open(ctx, bolt.Write)
		if err != nil {
			return err
		}
		err = cmd.serve(ctx, c, where, cmd.options(db, keys))
		return errors.Join(err, db.Close())
	})
}

// check refuses settings that make no sense, or would open a server with no tokens to others.
func (cmd serveCommand) check(keys location.Keyring) error {
	all, err := keys.List()
	allowsAnySite := strings.Contains(strings.Join(cmd.AllowOrigin, ""), "*")
	const advice = "make one with semblance token"
	switch {
	case err != nil:
		return err
	case cmd.Rate != nil && !(*cmd.Rate >= 0) || cmd.QueryTime <= 0 || cmd.MaxRequests <= 0 || cmd.Proxies <= 0:
		return errors.New("--query-time, --max-requests and --proxies must be above 0, and --rate cannot be below it")
	case len(all) == 0 && !api.IsLoopback(cmd.Listen):
		return fmt.Errorf("refusing to listen on %q, beyond loopback, with no tokens: %s", cmd.Listen, advice)
	case len(all) == 0 && (cmd.BehindProxy || allowsAnySite):
		return errors.New("--behind-proxy, and --allow-origin with a *, need tokens: " + advice)
	}
	for _, origin := range cmd.AllowOrigin {
		if origin != "*" && !isOrigin(origin) {
			const rule = "must be a scheme and host in lower case, with no path, such as https://shop.example"
			return fmt.Errorf("--allow-origin %q %s", origin, rule)
		}
	}
	return nil
}

func isOrigin(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && text == strings.ToLower(u.Scheme+"://"+u.Host)
}

func (cmd serveCommand) logger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: cmd.LogLevel}
	if cmd.LogFormat == "text" {
		return slog.New(slog.NewTextHandler(out, options))
	}
	return slog.New(slog.NewJSONHandler(out, options))
}

func (cmd serveCommand) options(db *location.Database, keys location.Keyring) api.Options {
	options := api.Options{
		Catalog: db,
		App:     www.Files,
		Log:     slog.Default(),
		Tokens:  keys,
		Origins: cmd.AllowOrigin,
		Metrics: metrics.New(db),
		Limits:  api.Limits{Rate: cmd.Rate, QueryTime: cmd.QueryTime, Requests: cmd.MaxRequests},
	}
	if !db.Remote { // PostgreSQL knows no paths, so its servers show no files
		options.Originals = media.NewOriginals()
	}
	if cmd.BehindProxy {
		options.ClientAddress = api.BehindProxies(cmd.Proxies)
	}
	return options
}

func (cmd serveCommand) serve(ctx context.Context, c *console.Console, where location.Location, o api.Options) error {
	// Every collection is read now, so that damage is found before any request.
	all, err := store.DescribeAll(ctx, o.Catalog)
	if errors.Is(err, store.ErrUnavailable) {
		slog.Warn("requests will fail until the store is whole", "error", err)
	} else if err != nil {
		return err
	}
	listener, address, err := cmd.listen()
	if err != nil {
		return err
	}
	if where.Kind == location.Folder {
		withdraw := where.Announce(address)
		defer withdraw()
	}
	c.Note("serving %s at %s", console.Plural(len(all), "collection"), address)
	return serveUntil(ctx, listener, &http.Server{
		Handler:           api.New(o),
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       transferTime,
		WriteTimeout:      2*transferTime + cmd.QueryTime,
		IdleTimeout:       transferTime,
	})
}

// listen also returns the URL by which this machine reaches the server.
func (cmd serveCommand) listen() (listener net.Listener, address string, err error) {
	var certificate tls.Certificate
	if cmd.TLSCert != "" {
		certificate, err = tls.LoadX509KeyPair(cmd.TLSCert, cmd.TLSKey)
		if err != nil {
			return nil, "", err
		}
	}
	listener, err = net.Listen("tcp", cmd.Listen)
	if err != nil {
		return nil, "", err
	}
	bound := listener.Addr().(*net.TCPAddr)
	address = bound.String()
	if bound.IP.IsUnspecified() {
		address = "localhost:" + strconv.Itoa(bound.Port)
	}
	if cmd.TLSCert == "" {
		return listener, "http://" + address, nil
	}
	secure := tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	return secure, "https://" + address, nil
}

func serveUntil(ctx context.Context, listener net.Listener, server *http.Server) error {
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	slog.Info("shutting down")
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return server.Close()
	}
	return nil
}
