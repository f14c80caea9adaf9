package api_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// indexByPath stores a picture with its absolute path as its ID, and in its metadata.
func (s server) indexByPath(path string, x int) signature.Item {
	testmedia.Write(s.T, path, testmedia.PNG(testmedia.Scene(1, 32, 32)))
	it, _ := wire.ParseItem(fmt.Appendf(nil, `{"id":%q,"meta":{"file":%[1]q},%s}`, path, point(x)))
	info, _ := os.Stat(path)
	it.Source = media.SourceOf(path, info)
	c, _ := s.store.Open(s.Context(), "c")
	if err := c.Apply(s.Context(), collection.Batch{Put: []signature.Item{it}}); err != nil {
		s.Fatal(err)
	}
	return it
}

func TestNoAbsolutePathReachesASearchToken(t *testing.T) {
	s, token := lockedServer(t, func(*api.Options) {})
	admin, search := token(api.Admin), token(api.Search)
	const c = " /v1/collections/c"
	home := filepath.Join(t.TempDir(), "secret")
	first := s.indexByPath(filepath.Join(home, "one", "a.png"), 1)
	second := s.indexByPath(filepath.Join(home, "two", "a.png"), 2)
	s.Expect("POST"+c+"/items"+admin, `{"id":"/products/12.jpg",`+point(3)+`}{"id":"~z",`+point(4)+"}", 200)
	firstID, secondID := store.Public(first).ID, store.Public(second).ID

	// This server has not given the ID out yet, as after a restart.
	told := s.Expect("POST"+c+"/search"+search, fmt.Sprintf(`{"id":%q}`, firstID), 200,
		fmt.Sprintf(`"results":[{"id":%q`, secondID), fmt.Sprintf(`"meta":{"file":%q}`, secondID), "/products/12.jpg")
	told += s.Expect("POST"+c+"/search"+search, fmt.Sprintf(`{"id":"%s.missing"}`, firstID), 404)
	tooLarge := fmt.Sprintf(`{"meta":{"a":"%s"}}`, strings.Repeat("x", signature.MaxMeta))
	told += s.Expect("PATCH"+c+"/items/"+url.PathEscape(firstID)+token(api.Write), tooLarge, 400, firstID)
	told += s.Expect("GET"+c+"/export"+admin, "", 200, firstID, secondID)

	var listed []string
	for after := ""; len(listed) == 0 || after != ""; {
		text := s.Expect("GET"+c+"/items?limit=1&after="+url.QueryEscape(after)+search, "", 200)
		var page wire.Page
		if err := json.Unmarshal([]byte(text), &page); err != nil || len(page.Items) != 1 {
			t.Fatal(text, err)
		}
		told += text
		listed = append(listed, page.Items[0].ID)
		after = page.Next
	}
	want := slices.Sorted(slices.Values([]string{firstID, secondID, "/products/12.jpg", "~z"}))
	if !slices.Equal(listed, want) {
		t.Errorf("listed %q, want %q", listed, want)
	}
	if strings.Contains(told, "secret") {
		t.Errorf("a path is in %s", told)
	}

	s.Expect("GET"+c+"/items"+admin, "", 200, "secret")
	s.Expect("GET"+c+"/items/"+url.PathEscape(firstID)+"/preview"+admin, "", 200)
	s.Expect("DELETE"+c+"/items/"+url.PathEscape(firstID)+admin, "", 204)
	s.Expect("GET"+c+"/items/"+url.PathEscape(first.ID)+admin, "", 404)
}

func TestAnExportedIDDoesNotDependOnOtherItems(t *testing.T) {
	s := newServer(t)
	first := s.indexByPath(filepath.Join(t.TempDir(), "a.png"), 1)
	alone := s.Expect("GET /v1/collections/c/export", "", 200)
	s.indexByPath(filepath.Join(t.TempDir(), "a.png"), 2)
	both := s.Expect("GET /v1/collections/c/export", "", 200, alone)

	s.Expect("POST /v1/collections/c/items", both, 200)
	if again := s.Expect("GET /v1/collections/c/export", "", 200); again != both {
		t.Errorf("after importing its own export, it exports\n%s\nand not\n%s", again, both)
	}
	// Another item under the same ID must not push the original out of a backup.
	id := store.Public(first).ID
	s.Expect("PUT /v1/collections/c/items/"+url.PathEscape(id), "{"+point(9)+"}", 200)
	s.Expect("GET /v1/collections/c/export", "", 200, alone, fmt.Sprintf(`{"id":"%s~",%s`, id, point(9)))
}

func TestAnAddTokenCannotLearnWhichFilesTheServerHas(t *testing.T) {
	s, token := lockedServer(t, func(*api.Options) {})
	path := testmedia.Write(t, filepath.Join(t.TempDir(), "a.png"), nil)
	s.Expect("PUT /v1/collections/c/items/"+url.PathEscape(path)+token(api.Add), "{"+point(1)+"}", 200)
	s.Expect("POST /v1/collections/c/search"+token(api.Search), "{"+point(1)+"}", 200, fmt.Sprintf("%q", path))
}
