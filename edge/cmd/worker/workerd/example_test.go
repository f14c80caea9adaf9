//go:build unix

package workerd_test

import (
	"fmt"
	"log"
	"os"

	"github.com/semblance/semblance/edge/cmd/worker/workerd"
)

func ExampleStart() {
	folder, _ := os.MkdirTemp("", "objects")
	server, err := workerd.Start(
		workerd.Options{Folder: folder, Variables: []string{"TOKEN_ME=a-token-of-at-least-24-characters admin"}},
	)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Kill()
	fmt.Println(server.URL)
}
