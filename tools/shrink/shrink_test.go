package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These tests of Go's own have loops of every shape, and goroutines, stacks that grow, and recovered panics.
func TestARewrittenModulePassesItsOwnTests(t *testing.T) {
	output := func(program string, args ...string) string {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
		said, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, said)
		}
		return strings.TrimSpace(string(said))
	}
	path := filepath.Join(t.TempDir(), "test.wasm")
	runner := filepath.Join(output("go", "env", "GOROOT"), "lib/wasm/wasm_exec_node.js")
	for _, name := range []string{"slices", "iter"} {
		output("go", "test", "-c", "-o", path, name)
		linked, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		shrunk, err := shrink(linked)
		if err == nil {
			err = os.WriteFile(path, shrunk, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		if said := output("node", runner, path, "-test.short"); !strings.HasSuffix(said, "PASS") {
			t.Errorf("%s: %s", name, said)
		}
	}
}
