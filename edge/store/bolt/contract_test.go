package bolt_test

import (
	"testing"

	"github.com/semblance/semblance/edge/internal/contract"
	"github.com/semblance/semblance/edge/store/bolt"
)

func TestTheStoreKeepsTheContract(t *testing.T) {
	db, err := bolt.Open(t.TempDir(), bolt.Write)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	contract.Collections(t, db)
}
