package output

import (
	"io"

	"github.com/natefinch/atomic"
)

// replace uses another library than elsewhere, since renameio leaves Windows out.
func replace(path string, write func(io.Writer) error) error {
	content, pipe := io.Pipe()
	defer content.Close()
	go func() { pipe.CloseWithError(write(pipe)) }()
	return atomic.WriteFile(path, content)
}
