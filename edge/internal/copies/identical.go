package copies

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

// withoutLinks keeps one path to each file: its own, if that is among them. Deleting a "copy" that a
// link leads to would lose the only one.
func withoutLinks(files []input.File) (distinct []input.File) {
	places := map[string]int{}
	for _, f := range files {
		if f.Path == input.Standard {
			distinct = append(distinct, f)
			continue
		}
		place, seen := places[f.Identity()]
		if !seen {
			places[f.Identity()] = len(distinct)
			distinct = append(distinct, f)
		} else if linksIn(f) < linksIn(distinct[place]) {
			distinct[place] = f
		}
	}
	return distinct
}

// linksIn is 1 for a symbolic link, and 0 for a file.
func linksIn(f input.File) int {
	info, err := os.Lstat(f.Path)
	if err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return 1
	}
	return 0
}

// splitIdentical returns one file for each content, and by its path any others with the same bytes.
// Of identical files, the oldest that is not a link stands for the rest. A copy often keeps the
// original's time, and then has the longer path.
func splitIdentical(ctx context.Context, files []input.File) ([]input.File, map[string][]input.File, error) {
	sums, err := hashFilesOfEqualSize(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	sets := map[string][]input.File{}
	for i, f := range files {
		if sums[i] != "" {
			sets[sums[i]] = append(sets[sums[i]], f)
		}
	}
	var distinct []input.File
	twins := map[string][]input.File{}
	for i, f := range files {
		set := sets[sums[i]]
		delete(sets, sums[i])
		if sums[i] == "" {
			distinct = append(distinct, f)
		} else if set != nil {
			slices.SortStableFunc(set, func(a, b input.File) int {
				return cmp.Or(linksIn(a)-linksIn(b), a.Info.ModTime().Compare(b.Info.ModTime()),
					len(a.Path)-len(b.Path))
			})
			distinct = append(distinct, set[0])
			twins[set[0].Path] = set[1:]
		}
	}
	return distinct, twins, nil
}

// hashFilesOfEqualSize gives no hash to a file that can have no twin, is not media or cannot be read.
func hashFilesOfEqualSize(ctx context.Context, files []input.File) ([]string, error) {
	counts := map[int64]int{}
	for _, f := range files {
		if !input.IsJSON(f.Path) {
			counts[f.Info.Size()]++
		}
	}
	sums := make([]string, len(files))
	err := cores.Each(len(files), func(i int) error {
		f := files[i]
		if input.IsJSON(f.Path) || counts[f.Info.Size()] < 2 {
			return nil
		}
		if _, err := media.Identify(ctx, f.Path); err == nil {
			sums[i] = hashFile(f.Path)
		}
		return ctx.Err()
	})
	return sums, err
}

// hashFile uses SHA-256, since people delete files on the strength of it.
func hashFile(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return string(hash.Sum(nil))
}
