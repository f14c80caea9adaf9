package www_test

import (
	"net/http"

	"github.com/semblance/semblance/www"
)

func Example() {
	http.Handle("/", http.FileServerFS(www.Files))
	// Output:
}
