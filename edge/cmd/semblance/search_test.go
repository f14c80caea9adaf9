package main

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"github.com/semblance/semblance/edge/internal/testmedia"
	"github.com/semblance/semblance/internal/sigtest"
)

func TestASiteCanBeginWithAnEmptyCollection(t *testing.T) {
	s := newShell(t)
	s.check(os.Mkdir("empty", 0o755))
	s.picture("new.png", 1)
	s.run("index missing -c mistyped --profile image-copy", 1)
	s.run("index empty -c known --profile image-copy", 0, "indexed 0 items")
	if got := s.run("info", 0); got != "known\timage-copy-2\t0 items\n" {
		t.Errorf("the collections are %q", got)
	}
	s.run("match new.png -c known", 0, "new.png: no match")
}

func TestACollectionOrFilterGivenTwiceIsRefused(t *testing.T) {
	s := newShell(t)
	s.run("match a.png -c known -c banned", 2, "--collection can be given only once")
	s.run(`search a.png --filter {"a":1} --filter {"b":1}`, 2, "--filter can be given only once")
	s.run("token -c known -c banned", 0, "in known, banned")
}

func TestListingsAreSearchedByIDAndAFilterOfTheWrongKindIsExplained(t *testing.T) {
	s := newShell(t)
	for seed, name := range []string{"a", "b", "c"} {
		s.picture("shop/"+name+".png", uint64(seed))
	}
	s.write("shop.csv", "file,price,sold\na.png,5,false\nb.png,20,true\nc.png,90,false\n")
	s.run("index shop --root shop --meta shop.csv", 0)
	s.run(`search a.png --by-id --filter {"price":{"lt":50}}`, 0, "0 results", `have text for "price"`)
	s.run(`search a.png --by-id --filter {"sold":{"not":true}}`, 0, "2 results", `have text for "sold"`)

	s.run("index shop --root shop --meta shop.csv --meta-numbers price", 0)
	var messages strings.Builder
	arguments := strings.Fields(`search a.png --by-id --filter {"price":{"lt":50},"sold":"true"}`)
	if run(t.Context(), arguments, nil, &messages, &messages); strings.Contains(messages.String(), "have text") {
		t.Errorf("a filter of the right kinds gives %s", &messages)
	}
	s.run(`search nothing a.png --by-id --filter {"price":{"lt":50}}`, 1, `"nothing": not found`, "1 result", "b.png")
}

func TestAFolderOfVideosIsIndexedByItsSoundtracks(t *testing.T) {
	s := newShell(t)
	samples, err := binary.Append(nil, binary.LittleEndian, sigtest.Melody{Seed: 1}.Samples(8000, 0, 80))
	s.check(err)
	const inputs = "ffmpeg -v error -f f32le -ar 8000 -i - -f lavfi -i color=s=32x32:r=1:d=80 "
	s.write("episodes/1.mkv", s.contents(testmedia.Make(t, samples, inputs+"-c:a flac ", "a.mkv")))
	s.write("episodes/mute.mkv", s.contents(testmedia.Make(t, samples, inputs+"-an ", "a.mkv")))
	s.write("clip.wav", s.contents(testmedia.Make(t, samples, inputs+"-vn -ss 67.5 -t 8 ", "a.wav")))
	s.run("index episodes -c heard --profile audio-copy", 0, "indexed 1 item", "1 skipped")
	s.run("search clip.wav -c heard", 0, "episodes/1.mkv", "of the item, from 1:07")
}
