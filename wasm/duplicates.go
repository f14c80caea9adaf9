//go:build js && (extras || node)

package main

import (
	"context"
	"image"
	"syscall/js"

	"github.com/semblance/semblance/core/dupes"
	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/bridge"
)

func init() {
	operations["duplicates"] = duplicates
	operations["duplicateFiles"] = duplicateFiles
}

// duplicates groups binary items. It awaits the request's method report(done, total)
// after each step, which rejects to stop it.
func duplicates(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	radius, err := readRadius(request, p, refine.SQFD)
	if err != nil {
		return nil, err
	}
	items, err := readItems(bridge.Borrow([]byte(nil), request.Get("items")))
	if err != nil {
		return nil, err
	}
	groups, err := dupes.Find(context.Background(), p, items, *radius, reportingTo(request))
	return toArray(groups, func(ids []string) any { return toArray(ids, unchanged) }), err
}

// duplicateFiles groups files as `semblance dupes` does. It asks for content by the request's methods
// picture(number, side) and sound(number), and awaits its method report(done, total), which rejects to stop it.
func duplicateFiles(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	if p.CopyDistance == 0 {
		return nil, signature.Invalid("profile", "%q is not for copies", p.Name)
	}
	files := request.Get("files")
	items, err := readLabelled(files)
	if err != nil {
		return nil, err
	}
	numbers := make(map[string]int, len(items))
	for number, it := range items {
		if _, ok := numbers[it.ID]; ok {
			return nil, signature.Invalid("id", "%q is given twice", it.ID)
		}
		numbers[it.ID] = number
	}
	found, err := dupes.Sort(context.Background(), p, items, dupes.Options{
		Each: reportingTo(request),
		Pixels: func(_ context.Context, id string, side int) (*image.NRGBA, error) {
			return ownPixels(request, numbers[id], side)
		},
		Sound: func(_ context.Context, id string) (*fingerprint.Fingerprint, error) {
			return awaitSound(request.Call("sound", numbers[id]))
		},
		Facts: func(id string) dupes.Facts { return readFacts(files.Index(numbers[id])) },
	})
	return toArray(found.Groups, func(group []dupes.File) any { return toArray(group, duplicateOf) }), err
}

// awaitSound takes a promise of a binary item, of null for no sound, or of undefined if that is not known.
func awaitSound(promise js.Value) (*fingerprint.Fingerprint, error) {
	sound, err := bridge.Await(promise)
	if err != nil || sound.IsUndefined() {
		return nil, err
	}
	if sound.IsNull() {
		return new(fingerprint.Fingerprint), nil
	}
	it, err := readItem(sound)
	if err == nil && it.Fingerprint.Kind() != fingerprint.Sound {
		err = signature.Invalid("sound", "must be a file, or a signature of the profile audio-copy")
	}
	return &it.Fingerprint, err
}

// reportingTo reports the progress of each stage of the work in turn.
func reportingTo(request js.Value) dupes.Each {
	return func(n int, do func(int) error) error {
		return dupes.InOrder(n, func(i int) error {
			if err := do(i); err != nil {
				return err
			}
			_, err := bridge.Await(request.Call("report", i+1, n))
			return err
		})
	}
}

func readFacts(file js.Value) dupes.Facts {
	return dupes.Facts{
		Width:    file.Get("width").Int(),
		Height:   file.Get("height").Int(),
		Bytes:    int64(file.Get("size").Float()),
		Modified: int64(file.Get("modified").Float()),

		IsLossless: file.Get("isLossless").Truthy(),
		HoldsMore:  file.Get("holdsMore").Truthy(),
	}
}

func duplicateOf(file dupes.File) any {
	if file.Relation == "" {
		return object{"id": file.ID}
	}
	return object{"id": file.ID, "relation": string(file.Relation)}
}
