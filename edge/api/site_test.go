package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/wire"
)

// stock fills the collection "c" with items 000 to 299, whose points and prices are their numbers.
func (s server) stock(header string) {
	var batch strings.Builder
	for i := range 300 {
		fmt.Fprintf(&batch, `{"id":"%03d","meta":{"price":%[1]d},%s}`, i, point(float64(i)/1000))
	}
	s.Expect("POST /v1/collections/c/items"+header, batch.String(), 200)
}

func TestAListHonoursItsFilter(t *testing.T) {
	s := newServer(t)
	s.stock("")
	list := "GET /v1/collections/c/items?limit=2&filter=" + url.QueryEscape(`{"price":[7,{"gte":298}]}`)
	s.Expect(
		list,
		"",
		200,
		`{"items":[{"id":"007","meta":{"price":7}},{"id":"298","meta":{"price":298}}],"next":"298"}`,
	)
	s.Expect(list+"&after=298", "", 200, `{"items":[{"id":"299","meta":{"price":299}}]}`)
	var ids []string
	for it, err := range wire.BinaryItems([]byte(s.Expect(list+"\nAccept: application/octet-stream", "", 200))) {
		ids = append(ids, must(it, err).ID)
	}
	if fmt.Sprint(ids) != "[007 298]" {
		t.Errorf("the binary page has %v", ids)
	}
	s.Expect("GET /v1/collections/c/items?filter="+url.QueryEscape(`{"price":{"above":1}}`), "", 400, "above")
}

func TestAnOffsetPagesThroughASearch(t *testing.T) {
	s := newServer(t)
	s.stock("")
	if found := s.Found(`{"n":2,"offset":5,` + point(0) + "}"); found != "[{005} {006}]" {
		t.Errorf("found %s", found)
	}
	binary := string(signature.AppendItem(nil, must(wire.ParseItem([]byte("{"+point(0)+"}")))))
	s.Expect("POST /v1/collections/c/search?n=1&offset=299", binary, 200, `"results":[{"id":"299"`)
	s.Expect("POST /v1/collections/c/search", `{"n":10,"offset":9991,`+point(0)+"}", 400, "10000")
}

func TestNoRoutePassesOverAnUnknownParameter(t *testing.T) {
	s := newServer(t)
	for _, route := range routes() {
		s.Expect(strings.NewReplacer("{collection}", "c", "{id}", "a").Replace(route)+"?filters=1", "", 400, "filters")
	}
	s.Expect("GET /v1/collections/c/items?limit=1&limit=2", "", 400, "more than once")
	s.Expect("GET /v1/collections/c/items?filter=%zz", "", 400, "cannot be read")
	s.Expect("POST /v1/collections/c/search?n=1", "{"+point(0)+"}", 400, "binary body")
}

func TestAWriteTokenRepricesAndReplacesButReadsNothing(t *testing.T) {
	s, token := lockedServer(t, func(*api.Options) {})
	write, admin := token(api.Write), token(api.Admin)
	const item = " /v1/collections/c/items/007"
	s.stock(write)
	s.Expect("PUT"+item+write, `{"meta":{"price":7,"sold":false,"seller":{"id":1}},`+point(9)+"}", 200)
	s.Expect("PATCH"+item+write, `{"meta": {"price": 5, "sold": null, "seller": {"name": "é"}}}`, 200)
	s.Expect("GET"+item+admin, "", 200, point(9), `"meta":{"price":5,"seller":{"id":1,"name":"é"}}`)
	s.Expect("PATCH"+item+write, `{"price":5}`, 400, "price")
	s.Expect("PATCH"+item+write, `{"meta":null}`, 400, "meta")
	s.Expect("PATCH"+item+"x"+write, `{"meta":{}}`, 404)
	s.Expect("GET /v1/collections/c/items\nAccept: application/octet-stream"+write, "", 403)
}
