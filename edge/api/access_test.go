package api_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/api/metrics"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store/tokens"
	"github.com/semblance/semblance/edge/wire"
)

// lockedServer returns a way to make tokens, as header lines.
func lockedServer(
	t *testing.T,
	change func(*api.Options),
) (server, func(right api.Right, collections ...string) string) {
	keys := tokens.In(t.TempDir())
	s := newServerWith(t, func(o *api.Options) { o.Tokens, o.Metrics = keys, metrics.New(o.Catalog); change(o) })
	return s, func(right api.Right, collections ...string) string {
		token, _, err := keys.Create("", []api.Right{right}, collections)
		if err != nil {
			t.Fatal(err)
		}
		return "\nAuthorization: Bearer " + token
	}
}

func routes() (all []string) {
	for _, r := range api.New(api.Options{}).(*echo.Echo).Routes() {
		all = append(all, r.Method+" "+regexp.MustCompile(`:(\w+)`).ReplaceAllString(r.Path, "{$1}"))
	}
	return slices.Sorted(slices.Values(all))
}

var kinds = []api.Right{"none", api.Match, api.Search, api.Add, api.Write, api.Monitor, api.Admin}

// documentedAccess reads the table in the manual.
func documentedAccess(t *testing.T) map[string][]api.Right {
	text, err := os.ReadFile("../../docs/server.md")
	header := "| Route | none | match | search | add | write | monitor | admin |"
	if !bytes.Contains(text, []byte(header)) {
		t.Fatal("no table", err)
	}
	table := map[string][]api.Right{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z]+ .*)` \\|(.*)\\|$").FindAllStringSubmatch(string(text),
		-1) {
		route := strings.Replace(row[1], "{c}", "/v1/collections/{collection}", 1)
		for i, cell := range strings.Split(row[2], "|") {
			if cell == " yes " {
				table[route] = append(table[route], kinds[i])
			}
		}
	}
	if got := slices.Sorted(maps.Keys(table)); !slices.Equal(got, routes()) {
		t.Fatalf("the table has %q; the server has %q", got, routes())
	}
	return table
}

// restock puts back the collection "c", with an item "a" from a file.
func (s server) restock(path string) {
	p, _ := wire.ParseProfile([]byte(`{"features":"points","copyDistance":0.5}`))
	it, _ := wire.ParseItem([]byte(`{"id":"a",` + point(1) + "}"))
	info, _ := os.Stat(path)
	it.Source = media.SourceOf(path, info)
	c, _, err := s.store.Create(s.Context(), "c", p)
	if err != nil || c.Apply(s.Context(), collection.Batch{Put: []signature.Item{it}}) != nil {
		s.Fatal(err)
	}
}

func TestEveryRouteGivesExactlyTheDocumentedAccess(t *testing.T) {
	s, token := lockedServer(t, func(*api.Options) {})
	picture := testmedia.Write(t, filepath.Join(t.TempDir(), "a.png"), testmedia.PNG(testmedia.Scene(1, 32, 32)))
	sound := testmedia.Write(t, filepath.Join(t.TempDir(), "a.wav"), []byte("RIFF\x24\x00\x00\x00WAVEfmt "))
	fresh := 0
	for route, allowed := range documentedAccess(t) {
		try := func(header string, status int) {
			id, file := "a", picture
			if fresh++; strings.HasPrefix(route, "PUT") {
				id = fmt.Sprint(fresh)
			} else if strings.HasSuffix(route, "/media") {
				file = sound
			}
			if status == 200 && strings.Contains(strings.ToLower(route), "delete") {
				status = 204
			}
			s.restock(file)
			body := cmp.Or(map[string]string{
				"{collection}": `{"features":"points","copyDistance":0.5}`,
				"compare":      fmt.Sprintf(`{"a":{%s},"b":{%[1]s}}`, point(1)), "delete": `{"ids":["a"]}`,
			}[path.Base(route)], fmt.Sprintf(`{"id":"%d",%s}`, fresh, point(1)))
			if strings.HasPrefix(route, "PATCH") {
				body = `{"meta":{"price":1}}`
			}
			s.Expect(strings.NewReplacer("{collection}", "c", "{id}", id).Replace(route)+header, body, status)
		}
		status := func(ok bool, refusal int) int { return map[bool]int{true: 200, false: refusal}[ok] }
		open := slices.Contains(allowed, "none")
		for _, right := range kinds[1:] {
			may, metrics := slices.Contains(allowed, right), route == "GET /metrics"
			try(token(right), status(may, 403))
			try(token(right, "b", "c"), status(may && !metrics, 403))
			try(token(right, "other"), status(may && !metrics && !strings.Contains(route, "{collection}"), 403))
		}
		try("", status(open, 401))
		try("\nAuthorization: Bearer smb_UNKNOWN", status(open, 401))
	}
}

func TestLesserTokensLearnAndChangeNoMoreThanTheyShould(t *testing.T) {
	s, token := lockedServer(t, func(*api.Options) {})
	s.restock(testmedia.Write(t, filepath.Join(t.TempDir(), "a.png"), nil))
	admin, search, add, match := token(api.Admin), token(api.Search), token(api.Add), token(api.Match)
	const c = " /v1/collections/c"
	s.Expect("PUT"+c+"/items/b"+add, `{"origin":"here",`+point(2)+"}", 200)
	s.Expect("PUT"+c+"/items/b"+add, "{"+point(2)+"}", 200)
	s.Expect("PUT"+c+"/items/b?replace=true"+add, "{"+point(3)+"}", 409)
	s.Expect("PUT"+c+"/items/b?replace=false"+admin, "{"+point(2)+`,"meta":{"x":1}}`, 409)
	s.Expect("POST"+c+"/items"+add, `{"id":"new",`+point(3)+`}{"id":"b",`+point(3)+"}", 409)
	s.Expect(
		"GET"+c+"/items"+admin,
		"",
		200,
		`{"items":[{"id":"a","meta":{},"preview":true},{"id":"b","meta":{},"origin":"here"}]}`,
	)
	s.Expect("GET"+c+"/items"+search, "", 200, `{"items":[{"id":"a","meta":{}},{"id":"b","meta":{}}]}`)
	s.Expect("GET"+c+"/items\nAccept: application/octet-stream"+search, "", 403)
	s.Expect("POST"+c+"/search"+search, "{"+point(1)+"}", 200, `{"id":"a","distance":0,"meta":{}}`)
	s.Expect("POST"+c+"/match"+match, `{"id":"a"}`, 400)
	s.Expect("GET /v1/collections"+token(api.Admin, "other"), "", 200, `"collections":[]}`)
	s.Expect("GET /v1/collections"+search, "", 200, `"can":["match","search"]`)
	s.Expect("GET /v1/collections"+add, "", 200, `"can":["add"]`)
	got := s.Expect("GET"+c+match, "", 200, "profile") + s.Expect("GET /v1/collections"+match, "", 200, "profile")
	if strings.Contains(got, "items") {
		t.Errorf("a match token was told %s", got)
	}
}

func TestOnlyListedOriginsAreLetIn(t *testing.T) {
	allow := func(o *api.Options) { o.Origins = []string{"https://shop.example"} }
	open := newServerWith(t, allow)
	locked, token := lockedServer(t, allow)
	match := token(api.Match)
	for origin, want := range map[string]string{"https://shop.example": "https://shop.example",
		"https://shop.example.net": "", "https://shopxexample": "", "null": ""} {
		from := "\nSec-Fetch-Site: cross-site\nOrigin: " + origin
		open.Expect("GET /v1/collections"+from, "", map[bool]int{true: 200, false: 403}[want != ""])
		for _, request := range []string{"OPTIONS /v1/collections/c/match\nAccess-Control-Request-Method: POST",
			"GET /v1/collections\nHost: api.example" + match, "GET /v1/collections"} {
			response, _ := locked.Send(request+from, "")
			if response.Header.Get("Access-Control-Allow-Origin") != want {
				t.Errorf("%s from %s: %v", request, origin, response.Header)
			}
		}
	}
	locked.Expect("GET /v1/collections\nHost: api.example"+match, "", 200)
}

func TestLogsAndMetricsHoldNothingPrivate(t *testing.T) {
	file, _ := os.Create(filepath.Join(t.TempDir(), "log"))
	defer file.Close()
	s, token := lockedServer(t, func(o *api.Options) {
		o.Log = slog.New(slog.NewJSONHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	admin := token(api.Admin)
	s.Expect("PUT /v1/collections/c/items/private"+admin, "{"+point(0.98765)+"}", 200)
	s.Expect("POST /v1/collections/c/search?filter="+url.QueryEscape(`{"a":"private"}`)+admin,
		"{"+point(`"private"`)+"}", 400)
	s.Expect("GET /v1/collections/private\nAuthorization: Bearer smb_private", "", 401)
	s.Expect("PRIVATE /private", "", 404)
	counts := s.Expect("GET /metrics"+admin, "", 200, `semblance_items{collection="c"} 1`,
		`semblance_requests_total{route="POST /v1/collections/:collection/search",status="400"} 1`,
		`{route="other",status="404"} 1`)
	log, _ := os.ReadFile(file.Name())
	if !bytes.Contains(log, []byte(`"route":"PUT /v1/collections/:collection/items/:id","status":200`)) {
		t.Errorf("the log is %s", log)
	}
	if found := regexp.MustCompile(`(?i).*(private|smb_|0\.98765,).*`).FindString(string(log) + counts); found != "" {
		t.Error(found)
	}
}

// jsonNames lists a struct's fields as JSON spells them.
func jsonNames(value any) (names []string) {
	for _, f := range reflect.VisibleFields(reflect.TypeOf(value)) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return slices.Sorted(slices.Values(names))
}

func TestTheOpenAPIDocumentMatchesTheRoutesTheirAccessAndTheirTypes(t *testing.T) {
	var document struct {
		Paths      map[string]map[string]json.RawMessage
		Components struct {
			Schemas map[string]struct{ Properties map[string]any }
		}
	}
	if err := json.Unmarshal([]byte(newServer(t).Expect("GET /openapi.json", "", 200)), &document); err != nil {
		t.Fatal(err)
	}
	access := map[string][]api.Right{}
	for path, methods := range document.Paths {
		delete(methods, "parameters")
		for method, text := range methods {
			var operation struct{ Security []struct{ Token []api.Right } }
			_ = json.Unmarshal(text, &operation)
			access[strings.ToUpper(method)+" "+path] = map[string][]api.Right{
				"[]": kinds, "[{[]}]": kinds[1:], "[{[match]}]": {api.Match, api.Search, api.Admin},
				"[{[search]}]": {api.Search, api.Admin},
				"[{[add]}]":    {api.Add, api.Write, api.Admin}, "[{[write]}]": {api.Write, api.Admin},
				"[{[monitor]}]": {api.Monitor, api.Admin}, "[{[admin]}]": {api.Admin},
			}[fmt.Sprint(operation.Security)]
		}
	}
	if want := documentedAccess(t); !reflect.DeepEqual(access, want) {
		t.Errorf("got %v, want %v", access, want)
	}
	for name, value := range map[string]any{
		"Signature": wire.Signature{}, "Window": wire.Window{}, "Profile": wire.Profile{},
		"Collection": wire.Collection{}, "Distance": wire.Match{}, "Segment": wire.Segment{},
		"Patch": wire.Patch{}, "Condition": collection.Condition{},
		"Result": wire.Result{}, "Stats": wire.Stats{}, "Answer": wire.Answer{}, "Listed": wire.Listed{},
		"Page": wire.Page{}, "Problem": wire.Problem{},
	} {
		got := slices.Sorted(maps.Keys(document.Components.Schemas[name].Properties))
		if !slices.Equal(got, jsonNames(value)) {
			t.Errorf("%s has %v, want %v", name, got, jsonNames(value))
		}
	}
}
