package indexer

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"strings"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/input"
)

// trace is what an item keeps of its file, so that a later run can tell what became of it. A store
// on this machine keeps the file's path beside it. A remote one is never told the path, and keeps hashes.
type trace struct {
	// seen is when the file was last known to be there, in Unix milliseconds.
	seen int64
	// drive is how many folders deep the file's drive is mounted.
	drive int
	// folder identifies the folder that was named for the file, even after a move, and depth is the
	// number of names in the file's path below it.
	folder uint64
	depth  int

	// stamp is a hash of the file's size and time. An item that came from JSON has none.
	stamp   string
	size    int64
	content string
	// host is a hash of the machine's name, and base one of the part of the path that the ID leaves out.
	host, base uint64
	// place is a hash of the machine's name and the whole path. Only the first form of origin has it,
	// and that has nothing else but the stamp.
	place string
}

// An origin holds the first part, and on a remote store the second too.
const (
	originOfFolder = "2 %x %x %x %x"
	originOfFile   = " %x %x %s %x %s"
)

func digest(parts ...any) []byte {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return sum[:12]
}

func shortDigest(text string) uint64 { return binary.BigEndian.Uint64(digest(text)) }

func stampOf(size, modified int64) string { return fmt.Sprintf("%x", digest(size, modified)) }

func stampOfFile(info fs.FileInfo) string { return stampOf(info.Size(), info.ModTime().UnixNano()) }

func placeOf(hostname, path string) string { return fmt.Sprintf("%x", digest(hostname, path)) }

// readTrace is the reverse of [machine.source]. An origin that another program wrote gives no trace.
func readTrace(s signature.Source) (t trace) {
	if strings.HasPrefix(s.Origin, "2 ") {
		// Scanning stops with an error at the end of a shorter origin, and keeps what it has read.
		_, _ = fmt.Sscanf(s.Origin, originOfFolder+originOfFile,
			&t.seen, &t.drive, &t.folder, &t.depth, &t.host, &t.base, &t.stamp, &t.size, &t.content)
	} else {
		t.place, t.stamp, _ = strings.Cut(s.Origin, " ")
	}
	if s.Path != "" {
		t.stamp = stampOf(s.Size, s.Modified)
		t.size = s.Size
		t.content = s.Content
	}
	return t
}

// source returns what is stored with the item of a file of media.
func (m *machine) source(f input.File, id, content string) signature.Source {
	origin := fmt.Sprintf(originOfFolder,
		m.began.UnixMilli(), m.driveOf(f.Absolute), m.folderIdentity(f.Folder), depthOf(f.Absolute)-depthOf(f.Folder))
	if m.remote {
		origin += fmt.Sprintf(originOfFile, m.host, baseOf(f.Absolute, id), stampOfFile(f.Info), f.Info.Size(), content)
		return signature.Source{Origin: origin}
	}
	return signature.Source{
		Path: f.Absolute, Size: f.Info.Size(), Modified: f.Info.ModTime().UnixNano(), Content: content, Origin: origin,
	}
}

// sourceOfJSON says only whose ID it is, for an item from JSON that was named after a path.
func (m *machine) sourceOfJSON(path, id string) signature.Source {
	return signature.Source{Origin: fmt.Sprintf(originOfFolder+" %x %x", 0, 0, 0, 0, m.host, baseOf(path, id))}
}
