package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/store/tokens"
)

// storeOf returns a new folder whose store's file has some bytes.
func storeOf(t *testing.T, data []byte) string {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, FileName), data, 0o600))
	return dir
}

// salvaged saves what it can of a store, and checks that each item there is as it was put.
func salvaged(t *testing.T, dir string) (report Report, newDir string, items int) {
	newDir = filepath.Join(t.TempDir(), "new")
	report = must(Salvage(t.Context(), dir, newDir))
	s := must(Open(newDir, Read))
	defer s.Close()
	for _, name := range must(s.Names(t.Context())) {
		for it, err := range must(s.Open(t.Context(), name)).After(t.Context(), "", store.Everything) {
			check(err)
			number := must(strconv.Atoi(strings.TrimPrefix(it.ID, "item-")))
			if !reflect.DeepEqual(it, item(number)) {
				t.Fatalf("salvaged %+v", it)
			}
			items++
		}
	}
	return report, newDir, items
}

func TestOneDamagedItemIsNamedAndTheRestAreSaved(t *testing.T) {
	const n = 500
	good, _ := filled(t, n)
	if report := must(Check(t.Context(), good)); len(report.Damage) > 0 || report.Collections[0].Items != n {
		t.Fatalf("a healthy store gives %+v", report)
	}
	data := must(os.ReadFile(filepath.Join(good, FileName)))
	data[bytes.Index(data, []byte("item-250"))+30] ^= 4
	dir := storeOf(t, data)
	token, _, err := tokens.In(dir).Create("", []api.Right{api.Search}, nil)
	check(err)

	s := must(Open(dir, Read))
	_, err = store.DescribeAll(t.Context(), s)
	check(s.Close())
	if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "semblance check") {
		t.Errorf("describing it gives %v", err)
	}

	report, newDir, items := salvaged(t, dir)
	if len(report.Damage) != 1 || report.Damage[0].ID != "item-250" || items != n-1 {
		t.Errorf("%d items were saved, with %+v", items, report)
	}
	if must(tokens.In(newDir).Find(api.Hash(token))) == nil {
		t.Error("the token was not copied")
	}
	if _, err := Salvage(t.Context(), dir, dir); err == nil || !bytes.Equal(must(os.ReadFile(s.path)), data) {
		t.Errorf("salvaging over a store gives %v", err)
	}
}

func TestADamagedFingerprintIsNamed(t *testing.T) {
	dir, p := t.TempDir(), must(profile.Named(profile.ImageCopy2))
	s := must(Open(dir, Write))
	c, _, err := s.Create(t.Context(), "c", p)
	check(err)
	maker := contract.NewMaker(p, 1)
	check(c.Apply(t.Context(), collection.Batch{Put: []signature.Item{maker.Picture("first", 1, 0),
		maker.Picture("second", 2, 0)}}))
	check(s.Close())
	data := must(os.ReadFile(s.path))
	data[bytes.Index(data, []byte("second"))+300] ^= 1

	newDir := t.TempDir()
	report := must(Salvage(t.Context(), storeOf(t, data), newDir))
	s = must(Open(newDir, Read))
	defer s.Close()
	matched := must(must(s.Open(t.Context(), "c")).Match(t.Context(), maker.Picture("", 1, 5)))
	if len(report.Damage) != 1 || report.Damage[0].ID != "second" || !matched {
		t.Errorf("%+v; the other item is matched: %v", report, matched)
	}
}

func TestALostPageCostsOnlyItsOwnItems(t *testing.T) {
	const n = 1000
	good, _ := filled(t, n)
	for _, id := range []string{"item-3", "item-500", "item-999"} {
		data := must(os.ReadFile(filepath.Join(good, FileName)))
		// A tab is the length of the metadata.
		page := data[bytes.Index(data, []byte(id+"\t"))/pageSize*pageSize:][:pageSize]
		lost := bytes.Count(page, []byte("item-"))
		clear(page)
		report, _, items := salvaged(t, storeOf(t, data))
		if items != n-lost || !strings.Contains(fmt.Sprint(report.Damage), fmt.Sprint(lost, " of its 1000 items")) {
			t.Errorf("without the %d around %s, %d items were saved: %v", lost, id, items, report.Damage)
		}
	}
}

func TestADamagedProfileCostsNoItems(t *testing.T) {
	good, _ := filled(t, 50)
	data := must(os.ReadFile(filepath.Join(good, FileName)))
	for _, damaged := range []string{`"kernem"`, `"??????"`} {
		report, _, items := salvaged(t, storeOf(t, bytes.ReplaceAll(data, []byte(`"kernel"`), []byte(damaged))))
		if items != 50 || len(report.Damage) != 1 {
			t.Errorf("%s: %d items were saved: %v", damaged, items, report.Damage)
		}
	}
}

func TestAFlippedBitInAPagesHeadNeverLosesAnItemUnreported(t *testing.T) {
	const n = 300
	good, _ := filled(t, n)
	data := must(os.ReadFile(filepath.Join(good, FileName)))
	random := rand.New(rand.NewPCG(1, 0))
	for range 60 {
		damaged := bytes.Clone(data)
		page := bytes.Index(data, fmt.Append(nil, "item-", 10+random.IntN(n-10))) / pageSize
		at := page*pageSize + random.IntN(64)
		damaged[at] ^= 1 << random.IntN(8)
		report, _, items := salvaged(t, storeOf(t, damaged))
		if items < n/3 || items < n && len(report.Damage) == 0 {
			t.Errorf("byte %d: %d items were saved: %v", at, items, report.Damage)
		}
	}
}
