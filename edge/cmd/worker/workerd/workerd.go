//go:build unix

// Package workerd runs the Worker on this machine, by `wrangler dev` and the shipped
// configuration, for tests and benchmarks. `make worker` must have built it.
package workerd

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Wrangler returns a command of the Worker's own wrangler, which reports nothing to Cloudflare.
func Wrangler(args ...string) *exec.Cmd {
	// Outside the checkout this is empty, and the command is not found.
	module, _ := exec.Command("go", "env", "GOMOD").Output()
	checkout := filepath.Dir(string(module))
	cmd := exec.Command(filepath.Join(checkout, "bin/wrangler"), args...)
	cmd.Dir = filepath.Join(checkout, "edge/cmd/worker")
	cmd.Env = append(os.Environ(),
		"WRANGLER_SEND_METRICS=false", "WRANGLER_SEND_ERROR_REPORTS=false", "WRANGLER_HIDE_BANNER=true",
		"CLOUDFLARE_CF_FETCH_ENABLED=false", "NO_COLOR=1")
	return cmd
}

// Options say what to start.
type Options struct {
	// Folder keeps the objects' storage.
	Folder string
	// Variables are NAME=value, for secrets too.
	Variables []string
	// MemoryLimit, if not 0, is the most bytes of one WebAssembly memory. workerd sets none itself.
	MemoryLimit int
	// InspectorPort is chosen by the system if 0.
	InspectorPort int
}

// Server is a running Worker.
type Server struct {
	URL   string
	cmd   *exec.Cmd
	input io.Closer
	ended chan struct{}
	mutex sync.Mutex
	log   strings.Builder
}

var ready = regexp.MustCompile(`Ready on (http://\S+)`)

// devCommand returns `wrangler dev` in a shell that kills it, and all that it has started, when the shell's
// input closes. That happens however this process ends.
func devCommand(o Options, variablesFile string) *exec.Cmd {
	cmd := Wrangler("dev", "--ip=127.0.0.1", "--port=0", fmt.Sprint("--inspector-port=", o.InspectorPort),
		"--persist-to="+o.Folder, "--env-file="+variablesFile)
	cmd.Env = append(cmd.Env,
		"WRANGLER_REGISTRY_PATH="+filepath.Join(o.Folder, "registry"),
		"WRANGLER_LOG_PATH="+filepath.Join(o.Folder, "logs"))
	if o.MemoryLimit > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("MINIFLARE_WORKERD_V8_FLAGS=--wasm-max-mem-pages=", o.MemoryLimit>>16))
	}
	cmd.Path = "/bin/sh"
	cmd.Args = append([]string{"sh", "-c", `("$@"; kill -9 0) & read _; kill -9 0`, "sh"}, cmd.Args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// Start returns once the Worker serves its assets. No object has started by then.
func Start(o Options) (*Server, error) {
	// With a file of its own, wrangler does not read the developer's secrets.
	variables := filepath.Join(o.Folder, "variables")
	if err := os.WriteFile(variables, []byte(strings.Join(o.Variables, "\n")), 0o600); err != nil {
		return nil, err
	}
	cmd := devCommand(o, variables)
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Server{cmd: cmd, input: input, ended: make(chan struct{})}
	address := make(chan string, 1)
	go s.listen(output, address)
	select {
	case s.URL = <-address:
		if response, err := http.Get(s.URL); err == nil {
			return s, response.Body.Close()
		}
	case <-s.ended:
	case <-time.After(time.Minute):
	}
	s.Kill()
	return nil, fmt.Errorf("wrangler did not start:\n%s", s.Log())
}

func (s *Server) listen(output io.Reader, address chan<- string) {
	defer close(s.ended)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if found := ready.FindStringSubmatch(lines.Text()); found != nil && address != nil {
			address <- found[1]
			address = nil
		}
		s.mutex.Lock()
		s.log.WriteString(lines.Text() + "\n")
		s.mutex.Unlock()
	}
	_ = s.cmd.Wait() // it only ever ends by being killed
}

// Log is all that wrangler and the Worker have written.
func (s *Server) Log() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.log.String()
}

// Kill ends wrangler and workerd with no warning.
func (s *Server) Kill() {
	_ = s.input.Close() // it may have ended already
	<-s.ended
}
