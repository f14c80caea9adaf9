package tokens_test

import (
	"fmt"
	"os"

	"github.com/semblance/semblance/edge/api"
	"github.com/semblance/semblance/edge/store/tokens"
)

func ExampleFolder() {
	dir, _ := os.MkdirTemp("", "semblance")
	defer os.RemoveAll(dir)
	folder := tokens.In(dir)
	token, record, _ := folder.Create("shop", []api.Right{api.Search}, []string{"shoes"})
	grant, _ := folder.Find(api.Hash(token))
	fmt.Println(grant.Can, grant.Collections)

	_ = folder.Revoke(record.ID)
	grant, _ = folder.Find(api.Hash(token))
	fmt.Println(grant, folder.Required())
	// Output:
	// [search] [shoes]
	// <nil> true
}
