package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/semblance/semblance/edge/api"
)

func ExampleNew() {
	body := `{"a":{"points":[[0,0]],"weights":[1]},"b":{"points":[[3,4]],"weights":[1]},"metric":"emd"}`
	answer := httptest.NewRecorder()
	api.New(api.Options{}).ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "http://localhost/v1/compare",
		strings.NewReader(body)))
	fmt.Print(answer.Body)
	// Output: {"distance":5}
}
