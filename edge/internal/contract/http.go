package contract

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/client"
)

// HTTP checks the routes of a running server, and then its [Collections]. The token
// can admin, or is empty if the server has none.
func HTTP(t *testing.T, address, token string) {
	for name, test := range map[string]func(Server){
		"collection routes": collectionRoutes, "search routes": searchRoutes, "IDs stay text": idsStayText,
		"bad signatures are refused by field": badSignatures, "batches are safe to send again": resending,
	} {
		t.Run(name, func(t *testing.T) {
			s := Server{t, address, token}
			s.Expect("PUT /v1/collections/c", `{"features":"points","copyDistance":0.5}`, 201, `"items":0`)
			test(s)
			s.Expect("DELETE /v1/collections/c", "", 204)
		})
	}
	server := must(client.New(address, token))
	defer server.Close()
	Collections(t, server)
}

func resending(s Server) {
	batch := `{"id":"a",` + Point(1) + "}\n" + `{"id":"b",` + Point(2) + "}\n"
	s.Expect("POST /v1/collections/c/items?replace=false", batch, 200)
	s.Expect("POST /v1/collections/c/items?replace=false", batch+`{"id":"c",`+Point(3)+"}", 200)
	s.Expect("POST /v1/collections/c/items?replace=false", `{"id":"d",`+Point(4)+"}\n"+`{"id":"a",`+Point(5)+"}", 409,
		`\"a\"`)
	for range 2 {
		s.Expect("POST /v1/collections/c/delete", `{"ids":["a","b"]}`, 204)
	}
	s.Expect("DELETE /v1/collections/c/items/a", "", 404)
	s.Expect("GET /v1/collections/c/items", "", 200, `{"items":[{"id":"c","meta":{}}]}`)
}

func collectionRoutes(s Server) {
	s.Expect("PUT /v1/collections/p", `{"profile":"image"}`, 201, `"name":"image-1"`)
	s.Expect("PUT /v1/collections/p", s.Expect("GET /v1/collections/p", "", 200), 200)
	s.Expect("PUT /v1/collections/p", `{"profile":"image-classic"}`, 409, "image-1", "image-classic-1")
	s.Expect("PUT /v1/collections/q", `{"profile":{"features":"image","k":8}}`, 201, `"name":"image-1-`, `"k":8`)
	s.Expect("PUT /v1/collections/r", `{"profile":"smell"}`, 400, "smell")
	s.Expect("PUT /v1/collections/r", `{"features":"image","kk":8}`, 400, "kk")
	s.Expect("PUT /v1/collections/r", `{"profile":"image","shards":-1}`, 400, "shards")
	s.Expect("PUT /v1/collections/a%2Fb", `{"profile":"image"}`, 400, "collection")
	s.Expect("GET /v1/collections", "", 200, `"name":"c"`, `"name":"p"`)
	s.Expect("DELETE /v1/collections/q", "", 204)
	s.Expect("DELETE /v1/collections/p", "", 204)
	s.Expect("DELETE /v1/collections/p", "", 404)
	s.Expect("POST /v1/collections/p/search", "{}", 404)
	s.Expect("GET /v1/nothing", "", 404)
}

func searchRoutes(s Server) {
	batch := "\ufeff" + `{"id":"b",` + Point(1) + `,"meta":{"shop":7.0,"tags":["x","y"]}}` + "\r\n\r\n" +
		`{"id":"a",` + Point(1) + `,"meta":{"shop":"7"}}` + "\n" + `{"id":"c",` + Point(3) + `}`
	s.Expect("POST /v1/collections/c/items", batch, 200, `"items":3`)
	for body, want := range map[string]string{
		Point(0):                                     "[{a} {b} {c}]",
		Point(4) + `,"n":1`:                          "[{c}]",
		Point(0) + `,"metric":"emd","radius":1`:      "[{a} {b}]",
		Point(2.9) + `,"radius":"copy"`:              "[{c}]",
		Point(0) + `,"filter":{"shop":7}`:            "[{b}]",
		Point(0) + `,"filter":{"shop":["7",8]}`:      "[{a}]",
		Point(0) + `,"filter":{"tags":"y","shop":8}`: "[]",
		`"id":"a"`: "[{b} {c}]",
	} {
		if got := s.Found("{" + body + "}"); got != want {
			s.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
	binary := s.Expect("GET /v1/collections/c/items/c\nAccept: application/octet-stream", "", 200)
	s.Expect("POST /v1/collections/c/search?n=1&metric=emd&filter="+url.QueryEscape(`{"tags":"x"}`), binary, 200,
		`"results":[{"id":"b","distance":2,`)
	wrapped := `{"binary":"` + base64.StdEncoding.EncodeToString([]byte(binary)) + `"`
	s.Expect("POST /v1/collections/c/search", wrapped+`,"n":1}`, 200, `"results":[{"id":"c","distance":0,`)
	s.Expect("POST /v1/collections/c/items", wrapped+`,"id":"other"}`, 400, "binary")
	s.Expect("POST /v1/collections/c/search?filters=x", binary, 400, "filters")
	s.Expect("POST /v1/collections/c/search", "\xff\xd8\xff\xe0", 400, "only signatures")
	s.Expect("POST /v1/collections/c/match", "{"+Point(3.1)+"}", 200, `{"match":true}`)
	s.Expect("POST /v1/collections/c/match", "{"+Point(9)+`,"radius":100}`, 200, `{"match":false}`)
	s.Expect(
		"POST /v1/compare",
		`{"a":{`+Point(1)+`},"b":{"points":[[4]],"weights":[1]},"metric":"emd","ground":"l2sq"}`,
		200,
		`{"distance":9}`,
	)
	for body, want := range map[string]string{`"n":0`: "n: ", `"n":1e9`: "n: ", `"radius":-1`: "radius",
		`"metric":"cos"`: "metric", `"filter":{"a":{}}`: "filter", `"filters":{}`: "filters"} {
		s.Expect("POST /v1/collections/c/search", "{"+Point(0)+","+body+"}", 400, want)
	}
	s.Expect("POST /v1/collections/c/search", `{"id":"z"}`, 404)
	s.Expect("GET /v1/collections/c/items?limit=2", "", 200, `"id":"a"`, `"next":"b"`)
	s.Expect("GET /v1/collections/c/items?limit=2&after=b", "", 200, `{"items":[{"id":"c","meta":{}}]}`)

	for _, accept := range []string{"application/jsonl", "application/octet-stream"} {
		s.Expect("PUT /v1/collections/d", `{"profile":"points"}`, 201)
		s.Expect("POST /v1/collections/d/items", s.Expect("GET /v1/collections/c/export\nAccept: "+accept, "", 200),
			200)
		got, want := s.Expect("GET /v1/collections/d/export", "", 200),
			s.Expect("GET /v1/collections/c/export", "", 200)
		if got != want {
			s.Errorf("%s came back as %s", want, got)
		}
		s.Expect("DELETE /v1/collections/d", "", 204)
	}
}

func idsStayText(s Server) {
	for _, id := range []string{"a/b", "../../etc/passwd", `"<b>&'`, "-rf", "100%", "%2F", "é ?#", "x/preview", "a+b"} {
		path := "/v1/collections/c/items/" + url.PathEscape(id)
		s.Expect("PUT "+path, "{"+Point(1)+"}", 200)
		var got struct{ ID string }
		if _ = json.Unmarshal([]byte(s.Expect("GET "+path, "", 200)), &got); got.ID != id {
			s.Errorf("%q came back as %q", id, got.ID)
		}
		s.Expect("DELETE "+path, "", 204)
		s.Expect("GET "+path, "", 404)
	}
}

func badSignatures(s Server) {
	for bad, want := range map[string]string{
		Point("NaN"): "signature.points[0][0]", Point("null"): "signature.points[0][0]",
		Point("1e99"): "signature.points[0][0]",
		Point(`"1"`):  "signature.points[0][0]", Point("1,2"): "2 dimensions",
		`"signature":{"points":[[1]],"weights":[-1]}`:                    "signature.weights[0]",
		`"signature":{"points":[[1]]}`:                                   "signature.weights",
		`"signature":{"points":[[1],[1,2]],"weights":[1,1]}`:             "signature.points[1]",
		`"signature":{"profile":"image-1","points":[[1]],"weights":[1]}`: "image-1",
		`"signature":7`: "signature: must be an object", `"meta":{}`: "signature: is missing",
		Point(1) + `,"meta":[]`:                            "meta",
		`"windows":[{"start":2,"end":1,` + Point(1) + `}]`: "windows[0]",
	} {
		s.Expect("POST /v1/collections/c/items", `{"id":"good",`+Point(1)+"}\n"+`{"id":"bad",`+bad+"}", 400, want)
	}
	s.Expect("POST /v1/collections/c/items", "SMI\x01\x00\x01a", 400, "cut short")
	s.Expect("POST /v1/collections/c/items", strings.Repeat(`{"id":"a",`+Point(1)+"}\n", api.MaxBatch+1), 413, "10000")
	s.Expect("GET /v1/collections/c", "", 200, `"items":0`)
}
