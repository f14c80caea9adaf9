package collection

import (
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/internal/fields"
)

// Patch changes the metadata of a stored item, and nothing else of it.
type Patch struct {
	ID string
	// Meta is a JSON object that is merged into the item's, as RFC 7396 defines: a null removes a
	// field, an object is merged into the field's own, and any other value replaces it.
	Meta []byte
}

// Validate reports a batch that patches and also does something else.
func (b Batch) Validate() error {
	if len(b.Patch) > 0 && (len(b.Put)+len(b.Delete) > 0 || b.KeepExisting) {
		return signature.Invalid("batch", "cannot patch together with anything else")
	}
	return nil
}

// Patched returns the batch's patches as the items to put. Each is made from the item that get
// finds, or from that of an earlier patch. A store calls it where no other write can come between.
func (b Batch) Patched(get func(id string) (signature.Item, error)) ([]signature.Item, error) {
	if err := b.Validate(); err != nil {
		return nil, err
	}
	var items []signature.Item
	places := map[string]int{}
	for _, patch := range b.Patch {
		if _, seen := places[patch.ID]; !seen {
			stored, err := get(patch.ID)
			if err != nil {
				return nil, err
			}
			places[patch.ID] = len(items)
			items = append(items, stored)
		}
		it := &items[places[patch.ID]]
		merged, err := fields.Merge(it.Meta, patch.Meta)
		if err != nil {
			return nil, about(patch.ID, err)
		}
		it.Meta = merged
	}
	return items, nil
}

// stagePatches makes a write's items from the ones that the earlier writes of its commit leave.
func (c *Collection) stagePatches(w *worker, x *write, final outcome) error {
	items, err := x.Patched(func(id string) (signature.Item, error) {
		e := c.latest(id, final)
		if e == nil {
			return signature.Item{}, about(id, ErrNotFound)
		}
		return e.item(c.profile), nil
	})
	if err != nil {
		return err
	}
	x.staged, err = c.stageAll(w, items)
	return err
}
