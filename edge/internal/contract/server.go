package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// Server makes requests of a running server, for a test.
type Server struct {
	*testing.T
	URL string
	// Token, if not empty, goes with every request.
	Token string
}

// Head is the start of an answer.
type Head struct {
	StatusCode int
	Header     http.Header
}

// Send makes a request, given as "METHOD /path" and then header lines.
func (s Server) Send(request, body string) (Head, []byte) {
	s.Helper()
	lines := strings.Split(request, "\n")
	method, path, _ := strings.Cut(lines[0], " ")
	r, err := http.NewRequestWithContext(s.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	if s.Token != "" {
		r.Header.Set("Authorization", "Bearer "+s.Token)
	}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		if r.Header.Set(name, value); name == "Host" {
			r.Host = value
		}
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return Head{response.StatusCode, response.Header}, answer
}

// Expect sends a request and checks the answer.
func (s Server) Expect(request, body string, status int, parts ...string) string {
	s.Helper()
	response, answer := s.Send(request, body)
	isProblem := response.Header.Get("Content-Type") == "application/problem+json"
	if response.StatusCode != status || isProblem != (status >= 400) {
		s.Errorf("%s %.80s: %d %.300s; want %d", request, body, response.StatusCode, answer, status)
	}
	for _, part := range parts {
		if !bytes.Contains(answer, []byte(part)) {
			s.Errorf("%s %.80s: %.300s lacks %s", request, body, answer, part)
		}
	}
	return string(answer)
}

// Point is the JSON member for a signature of one point.
func Point(x any) string { return fmt.Sprintf(`"signature":{"points":[[%v]],"weights":[1]}`, x) }

// Found returns the IDs that a search of the collection "c" finds.
func (s Server) Found(body string) string {
	s.Helper()
	var answer struct{ Results []struct{ ID string } }
	_ = json.Unmarshal([]byte(s.Expect("POST /v1/collections/c/search", body, 200)), &answer)
	return fmt.Sprint(answer.Results)
}
