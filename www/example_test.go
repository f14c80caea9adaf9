package www_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/semblance/semblance/www"
)

// The app's links are relative, so it can be served below any path.
func Example() {
	mux := http.NewServeMux()
	mux.Handle("/app/", http.StripPrefix("/app", http.FileServerFS(www.Files)))

	page := httptest.NewRecorder()
	mux.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/app/", nil))
	fmt.Println(page.Code, page.Header().Get("Content-Type"))
	// Output: 200 text/html; charset=utf-8
}
