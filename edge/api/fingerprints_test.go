package api_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/client"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inJSON(it signature.Item) string {
	var text strings.Builder
	_ = wire.WriteItem(&text, it, false) // a builder never fails
	return text.String()
}

func private(it signature.Item) signature.Item {
	it.Fingerprint = it.Fingerprint.Private(1)
	return it
}

// copyServer has a collection "copies", and returns two unrelated pictures that are not in it.
func copyServer(t *testing.T) (s server, token func(api.Right, ...string) string, known, other signature.Item) {
	s, token = lockedServer(t, func(*api.Options) {})
	s.Expect("PUT /v1/collections/copies"+token(api.Admin), `{"profile":"image-copy"}`, 201, `"name":"image-copy-2"`)
	maker := contract.NewMaker(must(profile.Named(profile.ImageCopy2)), 1)
	known, other = maker.Picture("known", 1, 0), maker.Picture("other", 2, 0)
	known.Meta, other.Meta = nil, nil
	return s, token, known, other
}

func TestFingerprintsAreAddedSearchedMatchedAndCompared(t *testing.T) {
	s, token, known, other := copyServer(t)
	add, search, match := token(api.Add), token(api.Search), token(api.Match)
	const c = "POST /v1/collections/copies"
	s.Expect(c+"/items"+add, inJSON(known), 200)
	s.Expect(c+"/items"+add, inJSON(known), 200) // as after a lost answer
	s.Expect(c+"/items"+add, inJSON(private(other)), 400, "private query")

	s.Expect(c+"/search"+search, inJSON(known), 200, `"id":"known"`, `"relation":"same"`, `"queryRegion":[[`)
	s.Expect(c+"/search"+search, inJSON(other), 200, `"results":[]`)
	s.Expect(c+"/search"+search, `{"metric":"emd",`+inJSON(known)[1:], 400, "metric")
	s.Expect(c+"/search"+search, "{"+point(1)+"}", 400)
	for want, it := range map[bool]signature.Item{true: known, false: other} {
		for _, body := range []string{inJSON(private(it)), string(signature.AppendItem(nil, private(it)))} {
			if got := s.Expect(c+"/match"+match, body, 200); got != fmt.Sprintf("{\"match\":%v}\n", want) {
				t.Errorf("a match token was told %s", got)
			}
		}
	}

	pair := func(b signature.Item) string { return fmt.Sprintf(`{"a":%s,"b":%s}`, inJSON(known), inJSON(b)) }
	s.Expect("POST /v1/compare"+search, pair(known), 200, `"relation":"same"`, `"coverage":`)
	got := s.Expect("POST /v1/compare"+search, pair(other), 200, `"distance":1,`)
	if strings.Contains(got, "relation") {
		t.Errorf("unrelated pictures give %s", got)
	}
	s.Expect("POST /v1/compare"+search, fmt.Sprintf(`{"a":%s,"b":{%s}}`, inJSON(known), point(1)), 400)
}

func TestAnUnversionedNameMeansTheVersionThatACollectionHas(t *testing.T) {
	s := newServer(t)
	s.Expect("PUT /v1/collections/old", `{"profile":"image-copy-1"}`, 201)
	for _, body := range []string{`{"profile":"image-copy"}`, `{"features":"image-copy"}`} {
		s.Expect("PUT /v1/collections/old", body, 200, `"name":"image-copy-1"`)
	}
	s.Expect("PUT /v1/collections/old", `{"profile":"image-copy-2"}`, 409)
}

func TestAQueryOfTooManyMarksIsRefused(t *testing.T) {
	s := newServerWith(t, func(o *api.Options) { o.Values = 2 })
	s.Expect("PUT /v1/collections/copies", `{"profile":"image-copy-2"}`, 201)
	it := contract.NewMaker(must(profile.Named(profile.ImageCopy2)), 1).Picture("", 1, 0)
	it.Meta = nil
	s.Expect("POST /v1/collections/copies/match", inJSON(it), 413, "20 marks")
}

// recorder keeps the body of the last request.
type recorder struct{ body []byte }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.body = must(io.ReadAll(must(request.GetBody())))
	return http.DefaultTransport.RoundTrip(request)
}

func TestTheClientsMatchSendsNoPosition(t *testing.T) {
	s, token, known, _ := copyServer(t)
	s.Expect("POST /v1/collections/copies/items"+token(api.Add), inJSON(known), 200)
	remote := must(client.New(s.URL, strings.TrimPrefix(token(api.Match), "\nAuthorization: Bearer ")))
	copies := must(remote.Open(t.Context(), "copies"))
	sent := &recorder{}
	remote.HTTP.Transport = sent

	known.Meta = []byte(`{"owner":"me"}`)
	var bodies [2][]byte
	for i := range bodies {
		if !must(copies.Match(t.Context(), known)) {
			t.Error("the picture was not matched")
		}
		bodies[i] = sent.body
	}
	query, _, err := signature.ReadItem(sent.body)
	header := query.Fingerprint.Header()
	if err != nil || query.ID != "" || query.Meta != nil || header.Form != fingerprint.Private || header.Width != 0 {
		t.Errorf("%+v was sent: %v", header, err)
	}
	for _, mark := range query.Fingerprint.All() {
		if mark.X != 0 || mark.Y != 0 {
			t.Fatalf("%+v was sent", mark)
		}
	}
	must(copies.Match(t.Context(), known))
	if bytes.Equal(bodies[0], bodies[1]) && bytes.Equal(bodies[0], sent.body) {
		t.Error("the offsets are not random")
	}
}
