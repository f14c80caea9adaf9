// Package copy1 holds the features of image-copy-1, audio-copy-1 and video-copy-1, which call
// two items copies when the SQFD of their nearest windows is under a threshold.
//
// These profiles stay for the collections that hold them. Their output never changes, and they
// get nothing new. Only internal/recipe/copy1.go imports this package.
//
// One thing of theirs lies outside it, since it is in the stored forms and the HTTP API: an item
// of image-copy-1 has a window for each [View], which JSON calls its variants and parts.
package copy1
