package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/internal/fields"
)

// noteMismatches says where a filter asks for a number, true or false, and the items have text, as the
// cells of a CSV file are. Such a filter is valid, but admits nothing, or with "not" everything.
func noteMismatches(
	ctx context.Context, c *console.Console, items store.Collection, q collection.Query, results []refine.Result,
) {
	if len(q.Filter) == 0 {
		return
	}
	if len(results) == 0 {
		unfiltered, _ := items.Search(ctx, collection.Query{Item: q.Item}) // a hint can be done without
		results = unfiltered.Results
	}
	for _, name := range slices.Sorted(maps.Keys(q.Filter)) {
		text, isAllText := textOf(name, results)
		if isAllText && !slices.ContainsFunc(q.Filter[name], admitsText) {
			const advice = "put quotes round the filter's value, or index a CSV file with --meta-numbers"
			c.Note("the nearest items have text for %q, such as %s; %s", name, text, advice)
		}
	}
}

// textOf returns one value of a field, quoted, if some results have the field and it is text in all of them.
func textOf(name string, results []refine.Result) (example string, isAllText bool) {
	for _, result := range results {
		for _, field := range fields.Of(result.Meta) {
			if field.Name != name {
				continue
			}
			text, isText := strings.CutPrefix(field.Spelling, `"`)
			if !isText {
				return "", false
			}
			example = fmt.Sprintf("%.40q", text)
		}
	}
	return example, example != ""
}

// admitsText reports whether a value of a filter is about text. Null is about any kind.
func admitsText(value any) bool {
	switch value := value.(type) {
	case nil, string:
		return true
	case collection.Condition:
		return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(value.Parts()))...), admitsText)
	}
	return false
}
