//go:build unix

// Package pgtest runs PostgreSQL instances for tests and benchmarks, from the programs in the
// folder that SEMBLANCE_POSTGRES_BIN names. They listen on loopback, with a password.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Instance is a PostgreSQL server with its data.
type Instance struct {
	// Password is that of the user semblance.
	Password string
	dir      string
	port     int
	settings []string
	server   *exec.Cmd
	ended    chan struct{}
}

// nobody is the user that runs the server for root, since PostgreSQL refuses to be root.
const nobody = 65534

// command runs one of PostgreSQL's programs. For root, those and the data must be in folders
// that other users can reach.
func (in *Instance) command(program string, args ...string) (*exec.Cmd, error) {
	bin := os.Getenv("SEMBLANCE_POSTGRES_BIN")
	if bin == "" {
		return nil, errors.New(
			"SEMBLANCE_POSTGRES_BIN must name the folder of PostgreSQL's programs, as make test-postgres has it",
		)
	}
	cmd := exec.Command(filepath.Join(bin, program), args...)
	if cmd.SysProcAttr = attributes(); os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	cmd.Dir = in.dir
	return cmd, nil
}

// Start starts the instance in a folder, which it makes if it is new. Settings are like fsync=off.
func Start(dir string, settings ...string) (*Instance, error) {
	in := &Instance{dir: dir, settings: settings}
	password, err := os.ReadFile(filepath.Join(dir, "password"))
	if in.Password = string(password); err != nil {
		if err := in.create(); err != nil {
			return nil, err
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	in.port = listener.Addr().(*net.TCPAddr).Port
	if err := listener.Close(); err != nil {
		return nil, err
	}
	return in, in.Resume()
}

func (in *Instance) create() error {
	in.Password = rand.Text()
	file := filepath.Join(in.dir, "password")
	err := errors.Join(os.MkdirAll(in.dir, 0o700), os.WriteFile(file, []byte(in.Password), 0o600))
	if err == nil && os.Geteuid() == 0 {
		err = errors.Join(os.Chown(in.dir, nobody, nobody), os.Chown(file, nobody, nobody))
	}
	if err != nil {
		return err
	}
	// A collation that is not the order of bytes shows any query that depends on it.
	cmd, err := in.command("initdb", "-D", "data", "-U", "semblance", "--pwfile", "password", "-A", "scram-sha-256",
		"--no-sync",
		"-E", "UTF8", "--locale", "C", "--locale-provider", "icu", "--icu-locale", "en-GB")
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return errors.Join(fmt.Errorf("initdb: %w: %s", err, output), os.Remove(file))
	}
	return nil
}

// Resume starts a stopped instance on the port that it had, and waits until it answers.
func (in *Instance) Resume() (err error) {
	args := []string{"-D", "data", "-p", strconv.Itoa(in.port), "-c", "listen_addresses=127.0.0.1", "-c",
		"unix_socket_directories="}
	for _, setting := range in.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(in.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	if in.server, err = in.command("postgres", args...); err != nil {
		return err
	}
	in.server.Stderr, in.ended = log, make(chan struct{})
	if err := in.server.Start(); err != nil {
		return err
	}
	go func(server *exec.Cmd, ended chan struct{}) {
		_ = server.Wait() // its log has the cause
		close(ended)
	}(in.server, in.ended)
	for in.Exec("postgres", "SELECT") != nil {
		select {
		case <-in.ended:
			text, _ := os.ReadFile(log.Name())
			return fmt.Errorf("postgres ended: %s", text)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// URL is that of one of the instance's databases.
func (in *Instance) URL(database string) string {
	return fmt.Sprintf("postgres://semblance:%s@127.0.0.1:%d/%s?sslmode=disable", in.Password, in.port, database)
}

// Exec runs statements in a database.
func (in *Instance) Exec(database, sql string) error {
	return in.with(database, func(conn *pgx.Conn) error {
		_, err := conn.Exec(context.Background(), sql)
		return err
	})
}

// Scan reads the one row of a query.
func (in *Instance) Scan(database, sql string, into ...any) error {
	return in.with(database, func(conn *pgx.Conn) error {
		return conn.QueryRow(context.Background(), sql).Scan(into...)
	})
}

func (in *Instance) with(database string, do func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(context.Background(), in.URL(database))
	if err != nil {
		return err
	}
	defer conn.Close(context.Background())
	return do(conn)
}

// Stop shuts the instance down cleanly.
func (in *Instance) Stop() { in.signal(syscall.SIGINT) }

// Crash ends the instance at once, so that it must recover from its write-ahead log.
func (in *Instance) Crash() { in.signal(syscall.SIGQUIT) }

func (in *Instance) signal(s syscall.Signal) {
	_ = in.server.Process.Signal(s) // it may have ended
	<-in.ended
}
