// Package golden holds what past versions wrote, and tests that this one reads it all.
//
// Each folder of testdata is a store, its tokens, its exports and its answers, as they were once
// written. Users have such files, so a folder is never changed or removed: if a test here fails,
// the code must learn to read the old form. When a stored form changes, add a folder:
//
//	go test ./edge/internal/golden -run WriteNewFolder -new testdata/3
package golden
