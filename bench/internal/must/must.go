// Package must ends a benchmark at its first error.
package must

// Get returns a value that came with no error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Do panics at an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}
