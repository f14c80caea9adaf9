package indexer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/semblance/semblance/edge/internal/input"
)

// machine answers questions about this machine's files, and remembers the answers for one run.
type machine struct {
	// remote says that the store is elsewhere.
	remote   bool
	hostname string
	host     uint64
	began    time.Time

	drives     map[string]int
	identities map[string]uint64
	// contents holds the hash of each file that has been read, by path.
	contents sync.Map
}

// hostname is a variable so that tests can rename the machine.
var hostname = os.Hostname

func newMachine(remote bool) *machine {
	name, _ := hostname() // with no name, paths alone must do
	return &machine{
		remote: remote, hostname: name, host: shortDigest(name), began: time.Now(),
		drives: map[string]int{}, identities: map[string]uint64{},
	}
}

// content returns a file's hash, or nothing if it cannot be read. It is safe for concurrent use.
func (m *machine) content(path string) string {
	if known, ok := m.contents.Load(path); ok {
		return known.(string)
	}
	content, err := input.Content(path)
	if err != nil {
		return ""
	}
	m.contents.Store(path, content)
	return content
}

// holds reports whether the file at a path is the one of a trace.
func (m *machine) holds(path string, t trace) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return stampOfFile(info) == t.stamp || t.content != "" && info.Size() == t.size && m.content(path) == t.content
}

// driveOf returns how many folders deep the drive that holds a path is mounted.
func (m *machine) driveOf(path string) int { return m.mountDepth(filepath.Dir(path)) }

func (m *machine) mountDepth(folder string) int {
	depth, known := m.drives[folder]
	if known {
		return depth
	}
	if isMountPoint(folder) {
		depth = depthOf(folder)
	} else {
		depth = m.mountDepth(filepath.Dir(folder))
	}
	m.drives[folder] = depth
	return depth
}

// folderIdentity returns a number that a folder keeps when it is moved, and that its copy lacks, or 0.
// The top of a drive gets none, since it has the same number on every drive.
func (m *machine) folderIdentity(folder string) uint64 {
	identity, known := m.identities[folder]
	if known {
		return identity
	}
	if !isMountPoint(folder) {
		_, identity = deviceAndNumber(folder)
	}
	m.identities[folder] = identity
	return identity
}

func isMountPoint(folder string) bool {
	own, _ := deviceAndNumber(folder)
	parents, _ := deviceAndNumber(filepath.Dir(folder))
	return own != parents || filepath.Dir(folder) == folder
}

// clockTick is how far the time on a folder may lag behind the clock.
const clockTick = 20 * time.Millisecond

// mayBeUnmounted reports whether a missing file may be on a drive that is away, and not deleted.
func (m *machine) mayBeUnmounted(path string, t trace) bool {
	for nearest := range input.Upwards(path) {
		if _, err := os.Lstat(nearest); err != nil {
			continue
		}
		info, err := os.Stat(nearest)
		if err != nil || t.drive > m.mountDepth(nearest) {
			return true // a link to nothing, or the folder that the drive was mounted on
		}
		// A deletion sets the time of the folder above it, and unmounting a drive does not.
		deleted := t.seen != 0 && info.ModTime().After(time.UnixMilli(t.seen).Add(-clockTick))
		return isEmpty(nearest) && !deleted
	}
	return true
}

// isEmpty counts a folder that cannot be listed as empty.
func isEmpty(path string) bool {
	folder, err := os.Open(path)
	if err != nil {
		return true
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1)
	return len(names) == 0
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func depthOf(path string) int {
	return strings.Count(strings.TrimSuffix(path, string(filepath.Separator)), string(filepath.Separator))
}

// asID spells a whole path as an ID would.
func asID(path string) string { return input.AsText(filepath.ToSlash(path)) }

// baseOf hashes the part of a path that comes before its ID.
func baseOf(path, id string) uint64 {
	return shortDigest(strings.TrimSuffix(strings.TrimSuffix(asID(path), id), "/"))
}

// endsWith reports whether an ID is the last names of a path.
func endsWith(path, id string) bool { return strings.HasSuffix(asID(path), "/"+id) }
