package transfer

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/semblance/semblance/core/archive"
	"github.com/semblance/semblance/edge/internal/output"
	"github.com/semblance/semblance/edge/store"
	"github.com/semblance/semblance/edge/wire"
)

// Folder is an export cut into small files, for hosts that ignore Range or limit a file's size. The
// pieces lie in a subfolder that is named after their content, so they never change. Only the
// small manifest does, and it is written last.
type Folder struct {
	path     string
	manifest output.File
}

const manifestName = "archive.json"

// manifest says how an archive was cut. Its pieces are 0.bin, 1.bin and so on.
type manifest struct {
	Format int    `json:"format"`
	Pieces string `json:"pieces"`
	Runs   []run  `json:"runs"`
}

// run is a stretch of an archive whose pieces have one size, but for the last.
type run struct {
	Bytes int `json:"bytes"`
	Piece int `json:"piece"`
}

const (
	// What comes before the records is read in long stretches, and records are read a few at a time.
	sectionPiece, leastRecordPiece = 256 << 10, 32 << 10
	// mostPieces of each run keep a site within the 20,000 files of Cloudflare Pages.
	mostPieces = 8000
)

var (
	namedAsPieces = regexp.MustCompile(`^[0-9a-f]{24}$`)
	namedAsPiece  = regexp.MustCompile(`^(\d+\.bin|\.\d+\.bin\.?\d+)$`) // or as its draft
)

// IsFolder reports whether a path stands for a folder, which need not exist if it ends in a slash.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}

func readManifest(r io.Reader) (m manifest, err error) {
	if err := json.UnmarshalRead(r, &m); err != nil {
		return m, fmt.Errorf("%s cannot be read: %w", manifestName, err)
	}
	isEmpty := func(r run) bool { return r.Piece < 1 }
	if m.Format != 1 || !namedAsPieces.MatchString(m.Pieces) || slices.ContainsFunc(m.Runs, isEmpty) {
		return m, fmt.Errorf("%s is not that of an export in format 1", manifestName)
	}
	return m, nil
}

// ClaimFolder checks that an export may be written to a folder.
func ClaimFolder(path string) (Folder, error) {
	kind := output.Kind{Command: "export", Wrote: func(r *bufio.Reader) bool {
		_, err := readManifest(r)
		return err == nil
	}}
	file, err := kind.Claim(filepath.Join(path, manifestName))
	return Folder{path: path, manifest: file}, err
}

// Write exports a collection, removes the pieces of earlier exports, and returns the number of items.
func (f Folder) Write(ctx context.Context, from store.Collection) (int, error) {
	var whole bytes.Buffer
	count, err := WriteArchive(ctx, &whole, from)
	if err != nil {
		return 0, err
	}
	m, pieces := cut(whole.Bytes())
	if err := f.writePieces(ctx, m.Pieces, pieces); err != nil {
		return 0, err
	}
	if err := f.manifest.Write(func(w io.Writer) error { return wire.WriteLine(w, m) }); err != nil {
		return 0, err
	}
	return count, f.removeOtherPieces(m.Pieces)
}

func cut(whole []byte) (m manifest, pieces [][]byte) {
	hash := sha256.Sum256(whole)
	m = manifest{Format: 1, Pieces: fmt.Sprintf("%x", hash[:12])}
	add := func(stretch []byte, leastPiece int) {
		size := max(leastPiece, len(stretch)/mostPieces+1)
		m.Runs = append(m.Runs, run{Bytes: len(stretch), Piece: size})
		pieces = slices.AppendSeq(pieces, slices.Chunk(stretch, size))
	}
	recordsAt := archive.RecordsStart(whole)
	add(whole[:recordsAt], sectionPiece)
	add(whole[recordsAt:], leastRecordPiece)
	return m, pieces
}

func piecePath(folder, pieces string, number int) string {
	return filepath.Join(folder, pieces, fmt.Sprint(number, ".bin"))
}

func (f Folder) writePieces(ctx context.Context, name string, pieces [][]byte) error {
	if err := os.MkdirAll(filepath.Join(f.path, name), 0o777); err != nil {
		return err
	}
	// The subfolder's name is a hash of these very pieces, so whatever is in it is an export's.
	kind := output.Kind{Command: "export", Wrote: func(*bufio.Reader) bool { return true }}
	write := func(number int) error {
		file, err := kind.Claim(piecePath(f.path, name, number))
		if err != nil {
			return err
		}
		return file.Write(func(w io.Writer) error {
			_, err := w.Write(pieces[number])
			return err
		})
	}
	// The first piece marks the subfolder as an export's, even if the run is cut short.
	if err := write(0); err != nil {
		return err
	}
	group, writing := errgroup.WithContext(ctx)
	group.SetLimit(16) // most of the time goes in waiting for the disk
	for number := 1; number < len(pieces) && writing.Err() == nil; number++ {
		group.Go(func() error { return write(number) })
	}
	return errors.Join(group.Wait(), ctx.Err())
}

func (f Folder) removeOtherPieces(current string) error {
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if name != current && namedAsPieces.MatchString(name) && Exports().WroteFile(piecePath(f.path, name, 0)) {
			if err := removePieces(filepath.Join(f.path, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// removePieces leaves any other file, and then the folder too.
func removePieces(folder string) error {
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	// In this order the first piece, which marks the folder, is the last to go.
	for _, file := range slices.Backward(files) {
		if namedAsPiece.MatchString(file.Name()) {
			if err := os.Remove(filepath.Join(folder, file.Name())); err != nil {
				return err
			}
		}
	}
	_ = os.Remove(folder) // it fails if anything is left
	return nil
}

// ReadFolder joins the pieces of an exported folder.
func ReadFolder(path string) ([]byte, error) {
	text, err := os.ReadFile(filepath.Join(path, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it has no %s; import reads what export wrote, and index reads media", manifestName)
	}
	if err != nil {
		return nil, err
	}
	m, err := readManifest(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	var whole []byte
	number := 0
	for _, r := range m.Runs {
		for left := r.Bytes; left > 0; left -= r.Piece {
			piece, err := os.ReadFile(piecePath(path, m.Pieces, number))
			if err != nil {
				return nil, err
			}
			whole = append(whole, piece...)
			number++
		}
	}
	return whole, nil
}
