package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/api/metrics"
	"github.com/semblance/semblance/edge/store/bolt"
)

func ExampleNew() {
	dir, _ := os.MkdirTemp("", "semblance")
	defer os.RemoveAll(dir)
	db, _ := bolt.Open(dir, bolt.Write)
	defer db.Close()
	server, answers := api.New(api.Options{Catalog: db, Metrics: metrics.New(db)}), httptest.NewRecorder()
	for _, path := range []string{"/healthz", "/metrics"} {
		server.ServeHTTP(answers, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
	}
	fmt.Println(regexp.MustCompile(`semblance_requests_total\{.*`).FindString(answers.Body.String()))
	// Output: semblance_requests_total{route="GET /healthz",status="200"} 1
}
