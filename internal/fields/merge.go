package fields

import (
	"bytes"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/jsonscan"
)

// mostNested is the depth that a patch or a filter can reach. Each level reads all that is inside it again.
const mostNested = 64

// Merge returns metadata with a patch applied, as RFC 7396 defines: a null removes a field, an
// object is merged into the field's own, and any other value replaces it. With no fields left it is nil.
func Merge(meta, patch []byte) ([]byte, error) {
	if len(patch) > signature.MaxMeta {
		return nil, signature.Invalid("meta", "is larger than the limit of %d bytes", signature.MaxMeta)
	}
	changes, valid := jsonscan.Parse(patch)
	if !valid || !changes.IsObject() {
		return nil, signature.Invalid("meta", "must be a JSON object")
	}
	merged, ok := appendMerged(nil, bytes.TrimSpace(meta), changes, mostNested)
	if !ok {
		return nil, signature.Invalid("meta", "is past the limit of %d levels", mostNested)
	}
	if string(merged) == "{}" {
		return nil, nil
	}
	return merged, nil
}

// member is a member of the merged object. Either of its values may be nil.
type member struct{ quotedName, old, change jsonscan.Value }

// pair joins the members of a target and a patch by name. The target's keep their order.
func pair(target, patch jsonscan.Value) (members []member) {
	places := map[string]int{}
	find := func(quotedName jsonscan.Value) *member {
		name := string(quotedName.Text())
		if _, known := places[name]; !known {
			places[name] = len(members)
			members = append(members, member{quotedName: quotedName})
		}
		return &members[places[name]]
	}
	for name, value := range target.QuotedMembers() {
		find(name).old = value
	}
	for name, value := range patch.QuotedMembers() {
		find(name).change = value
	}
	return members
}

func appendMerged(b []byte, target, patch jsonscan.Value, levelsLeft int) (merged []byte, ok bool) {
	if patch == nil {
		return append(b, target...), true
	}
	if !patch.IsObject() {
		return append(b, patch...), true
	}
	if levelsLeft == 0 {
		return nil, false
	}
	b = append(b, '{')
	separator := ""
	for _, m := range pair(target, patch) {
		if string(m.change) == "null" {
			continue
		}
		b = append(b, separator...)
		b = append(b, m.quotedName...)
		b, ok = appendMerged(append(b, ':'), m.old, m.change, levelsLeft-1)
		if !ok {
			return nil, false
		}
		separator = ","
	}
	return append(b, '}'), true
}
