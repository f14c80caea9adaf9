//go:build js && (extras || node)

package main

import (
	"bytes"
	"syscall/js"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/internal/bridge"
)

func init() { operations["export"] = export }

// export writes binary items as an archive.
func export(request js.Value) (any, error) {
	p, err := readProfile(request.Get("profile"))
	if err != nil {
		return nil, err
	}
	items, err := readItems(bridge.Borrow([]byte(nil), request.Get("items")))
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = archive.Write(&file, p, items)
	return bridge.ToJS(file.Bytes()), err
}
