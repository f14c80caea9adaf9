//go:build workerd

package workerd_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheCommandLineIndexesSearchesAndReshards(t *testing.T) {
	t.Parallel()
	w := start(t)
	folder := t.TempDir()
	binary := must(filepath.Abs("../../../../bin/semblance"))
	run := func(want string, program string, args ...string) string {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Dir = folder
		cmd.Env = append(os.Environ(), "SEMBLANCE_SERVER="+w.URL, "SEMBLANCE_TOKEN="+admin)
		output, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("%v: %v, %s; want %s", args, err, output, want)
		}
		return string(output)
	}
	run("", "mkdir", "photos")
	for i := range 6 {
		pattern := fmt.Sprintf("testsrc=size=96x64,hue=h=%d", 60*i)
		photo := fmt.Sprintf("photos/%d.png", i)
		run("", "ffmpeg", "-v", "error", "-f", "lavfi", "-i", pattern, "-frames:v", "1", photo)
	}
	run("", binary, "index", "photos")
	run("6 unchanged", binary, "index", "photos")
	before := run("photos/3.png", binary, "search", "photos/2.png")
	run("6 items", binary, "export", "-c", "image", "-o", "image.sma")
	run("6 items", binary, "import", "image.sma", "-c", "wide", "--shards", "3")
	w.Expect("GET /v1/collections/wide", "", 200, `"items":6,"shards":3`)
	ranking := func(output string) []string { return strings.Split(output, "\n")[1:7] }
	after := run("", binary, "search", "photos/2.png", "-c", "wide")
	if fmt.Sprint(ranking(after)) != fmt.Sprint(ranking(before)) {
		t.Errorf("got %s, want %s", after, before)
	}
	run("", binary, "remove", "-c", "wide", "photos/3.png")
	w.Expect("GET /v1/collections/wide", "", 200, `"items":5`)
}
