package signature

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/jsonscan"
)

// The limits of one item.
const (
	MaxID      = 4096     // bytes
	MaxMeta    = 64 << 10 // bytes
	MaxWindows = 100_000
)

// Window is the signature of one stretch of a recording, or of one view of a picture.
type Window struct {
	Signature Packed
	// Start and End are in seconds. Both are 0 where there is no time.
	Start, End float64
	// Part marks a view that shows only some of a picture. Two parts are never
	// compared: a crop matches its source, but two pictures that merely share a
	// corner do not match each other.
	Part bool
}

// Item is one picture, sound or video. Its profile decides whether it has windows or a fingerprint.
type Item struct {
	ID      string
	Profile string
	// Windows holds the signatures. The distance between two items is that of their nearest pair.
	Windows     []Window
	Fingerprint fingerprint.Fingerprint
	// Meta is the user's JSON object, or nil. Filters ask for its fields.
	Meta   []byte
	Source Source
}

// NewItem returns an item with one signature.
func NewItem(id string, s Signature) (Item, error) {
	p, err := Pack(s)
	return Item{ID: id, Profile: s.Profile, Windows: []Window{{Signature: p}}}, err
}

// HasContent reports whether the item has signatures or a fingerprint, and does not only name one that has.
func (it Item) HasContent() bool { return len(it.Windows) > 0 || !it.Fingerprint.IsZero() }

// Anonymous returns the item's content with nothing that says what or whose it is.
func (it Item) Anonymous() Item {
	return Item{Profile: it.Profile, Windows: it.Windows, Fingerprint: it.Fingerprint}
}

// Stored returns what a collection keeps of an item, which is less of a fingerprint than a query uses.
func (it Item) Stored() (Item, error) {
	stored, err := it.Fingerprint.Stored()
	if err != nil {
		return it, Invalid("fingerprint", "%v", err)
	}
	it.Fingerprint = stored
	return it, nil
}

// AppendStored appends the binary form of what a collection keeps of an item, if the item is valid.
func AppendStored(b []byte, it Item) ([]byte, error) {
	if err := it.Validate(); err != nil {
		return b, err
	}
	stored, err := it.Stored()
	if err != nil {
		return b, err
	}
	return AppendItem(b, stored), nil
}

// Timed reports whether the item's windows are stretches of a recording.
func (it Item) Timed() bool { return len(it.Windows) > 0 && it.Windows[0].End > 0 }

// Validate reports the first rule that the item breaks. It may have no ID, as a query does.
func (it Item) Validate() error {
	switch {
	case len(it.ID) > MaxID:
		return Invalid("id", "is longer than the limit of %d bytes", MaxID)
	case !utf8.ValidString(it.ID) || strings.ContainsRune(it.ID, 0):
		return Invalid("id", "must be UTF-8 text with no NUL")
	case len(it.Meta) > MaxMeta:
		return Invalid("meta", "is larger than the limit of %d bytes", MaxMeta)
	case len(it.Meta) > 0 && !isObject(it.Meta):
		return Invalid("meta", "must be a JSON object")
	case len(it.Source.Origin) > MaxOrigin:
		return Invalid("origin", "is longer than the limit of %d bytes", MaxOrigin)
	case it.Fingerprint.IsZero():
		return it.validateWindows()
	case len(it.Windows) > 0:
		return Invalid("fingerprint", "cannot come with a signature")
	}
	return nil
}

func isObject(text []byte) bool {
	value, valid := jsonscan.Parse(text)
	return valid && value.IsObject()
}

func (it Item) validateWindows() error {
	if len(it.Windows) > MaxWindows {
		return Invalid("windows", "has %d windows; the limit is %d", len(it.Windows), MaxWindows)
	}
	if !slices.ContainsFunc(it.Windows, func(w Window) bool { return !w.Part }) {
		return Invalid("signature", "is missing")
	}
	for i, w := range it.Windows {
		if err := checkShape(it.Profile, w.Signature.Len(), w.Signature.Dims()); err != nil {
			return err
		}
		if err := Comparable(it.Windows[0].Signature, w.Signature); err != nil {
			return err
		}
		if !w.hasValidTimes(it.Timed()) {
			return Invalid(fmt.Sprintf("windows[%d]", i), "runs from %v to %v; it needs 0 ≤ start < end", w.Start,
				w.End)
		}
		if w.Part && it.Timed() {
			return Invalid(fmt.Sprintf("windows[%d]", i), "has parts, which only pictures have")
		}
	}
	return nil
}

func (w Window) hasValidTimes(timed bool) bool {
	if timed {
		return 0 <= w.Start && w.Start < w.End && w.End <= MaxValue
	}
	return w.Start == 0 && w.End == 0
}
