//go:build unix

package pgtest_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/semblance/semblance/internal/pgtest"
)

func Example() {
	in, err := pgtest.Start(filepath.Join(os.TempDir(), "trial"), "fsync=off")
	if err != nil {
		log.Fatal(err)
	}
	defer in.Stop()
	var version string
	fmt.Println(in.Scan("postgres", "SHOW server_version", &version), version)
}
