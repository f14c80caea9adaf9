// Package serve runs the real server for a benchmark.
package serve

import (
	"bufio"
	"errors"
	"io"
	"os/exec"
	"regexp"
)

// Server is a running `semblance serve`.
type Server struct {
	*exec.Cmd
	URL string
}

// Start returns once the server listens.
func Start(binary string, flags ...string) (Server, error) {
	s := Server{Cmd: exec.Command(binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)}
	messages, err := s.StderrPipe()
	if err != nil {
		return s, err
	}
	if err := s.Start(); err != nil {
		return s, err
	}
	lines := bufio.NewScanner(messages)
	var last string
	for s.URL == "" {
		if !lines.Scan() {
			return s, errors.Join(errors.New(last), s.Wait())
		}
		last = lines.Text()
		s.URL = address.FindString(last)
	}
	go func() { _, _ = io.Copy(io.Discard, messages) }() // or the server would block on its log
	return s, nil
}

var address = regexp.MustCompile(`http://[0-9.:]+`)

// Stop kills the server.
func (s Server) Stop() {
	_ = s.Process.Kill()
	_ = s.Wait() // it is meant to die
}
