// Package copies finds the copies among files, and writes a report of them. It sees to what only
// files have, such as links and equal bytes, and leaves the comparing to core/dupes.
package copies

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/choice"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
	"github.com/semblance/semblance/edge/media"
)

// Job says where to look for copies.
type Job struct {
	Paths []string
	// Root, if not empty, is the folder that IDs start below. Otherwise they are whole paths.
	Root  string
	Flags choice.Flags
	// Radius, if not nil, replaces the profile's greatest distance between copies.
	Radius *float64
	// WithShared asks for the pairs that only have something in common, too.
	WithShared bool
}

// Result is what a job found, and what it could not look at.
type Result struct {
	Job
	// Groups are of copies, and Shared are pairs that are not.
	Groups, Shared []Group
	// Items counts what was compared, Links the further paths to those files, and Skipped all else.
	Items, Links, Skipped int
	Failures              []string
}

// Group lists the file to keep first.
type Group struct {
	IDs   []string `json:"ids"`
	Files []File   `json:"files"`
}

// File is a member of a group. What is not known of it is zero.
type File struct {
	ID string `json:"id"`
	// Relation is to the first file of the group, which has none.
	Relation fingerprint.Relation `json:"relation,omitempty"`
	Bytes    int64                `json:"bytes,omitzero"`
	Width    int                  `json:"width,omitzero"`
	Height   int                  `json:"height,omitzero"`
	Seconds  float64              `json:"seconds,omitzero"`

	source signature.Source
	// header reads the file's header when it is first called.
	header func() header
}

// batch holds the items that share a profile, and so can be compared.
type batch struct {
	profile profile.Profile
	items   []signature.Item
}

type finder struct {
	Job
	name    input.Namer
	choose  choice.Chooser
	batches map[string]*batch
	// files holds what is known of each item, and twins the files with the same bytes as it, by its ID.
	files map[string]File
	twins map[string][]File
}

// Find groups the files. Those that cannot be read are reported, and left out.
func (job Job) Find(ctx context.Context, c *console.Console) (result Result, err error) {
	f := &finder{
		Job: job, name: input.Absolute,
		batches: map[string]*batch{}, files: map[string]File{}, twins: map[string][]File{},
	}
	if job.Root != "" {
		f.name = input.Relative(job.Root)
	}
	f.choose, err = job.Flags.Chooser(copyProfile)
	if err != nil {
		return result, err
	}
	result, err = f.read(ctx, c)
	if err != nil {
		return result, err
	}
	for _, name := range slices.Sorted(maps.Keys(f.batches)) {
		groups, shared, err := f.compare(ctx, f.batches[name])
		if err != nil {
			return result, err
		}
		result.Groups = append(result.Groups, f.withTwins(groups, f.batches[name])...)
		result.Shared = append(result.Shared, shared...)
	}
	return result, addDimensions(ctx, slices.Concat(result.Groups, result.Shared))
}

func copyProfile(kind profile.Media) profile.Profile {
	if p, err := profile.Named(string(kind) + "-copy"); err == nil {
		return p
	}
	return profile.Default(kind)
}

// read decodes one file of each content.
func (f *finder) read(ctx context.Context, c *console.Console) (Result, error) {
	paths, skipped := input.Walk(ctx, c, f.Paths)
	files := withoutLinks(paths)
	distinct, twins, err := splitIdentical(ctx, files)
	if err != nil {
		return Result{}, err
	}
	loader := input.Loader{
		Console: c, Choose: f.choose, Name: f.name, Storing: true, Progress: "reading", Skipped: skipped,
	}
	result := Result{Job: f.Job, Links: len(paths) - len(files)}
	add := func(it input.Loaded) error {
		if _, repeated := f.files[it.ID]; repeated {
			return input.ErrSkipped
		}
		if err := f.add(ctx, it.Item); err != nil {
			return err
		}
		twins[it.File.Path] = f.addTwins(it.ID, twins[it.File.Path])
		result.Items += 1 + len(f.twins[it.ID])
		return nil
	}
	if err := loader.LoadFiles(ctx, distinct, add); err != nil {
		return result, err
	}
	// The twins of a file that failed or was passed over are tried too, so that each is named or counted.
	var rest []input.File
	for _, first := range distinct {
		rest = append(rest, twins[first.Path]...)
	}
	err = loader.LoadFiles(ctx, rest, add)
	result.Skipped = loader.Skipped
	result.Failures = c.Failures()
	return result, err
}

func (f *finder) add(ctx context.Context, it signature.Item) error {
	if f.batches[it.Profile] == nil {
		p, err := f.profileOf(it.Profile)
		if err != nil {
			return err
		}
		f.batches[it.Profile] = &batch{profile: p}
	}
	b := f.batches[it.Profile]
	if err := b.profile.Check(it); err != nil {
		return err
	}
	b.items = append(b.items, it)
	f.files[it.ID] = File{
		ID: it.ID, Bytes: it.Source.Size, Seconds: lengthOf(it), source: it.Source,
		header: sync.OnceValue(func() header { return readHeader(ctx, it.Source.Path, b.profile.Media()) }),
	}
	return nil
}

// addTwins returns those that could not be named.
func (f *finder) addTwins(id string, twins []input.File) (unnamed []input.File) {
	for _, twin := range twins {
		twinID, err := f.name(twin)
		if err != nil {
			unnamed = append(unnamed, twin)
			continue
		}
		file := f.files[id]
		file.ID = twinID
		file.source = media.SourceOf(twin.Absolute, twin.Info)
		f.twins[id] = append(f.twins[id], file)
	}
	return unnamed
}

func (f *finder) profileOf(name string) (profile.Profile, error) {
	p, err := f.choose(profile.MediaOf(name))
	if err != nil || p.SignatureName() != name {
		p, err = f.Flags.OfSignature(name)
	}
	if err == nil && p.CopyDistance == 0 && f.Radius == nil {
		return p, fmt.Errorf("profile %q has no copy distance: give --radius, or use a copy profile", p.Name)
	}
	return p, err
}

func lengthOf(it signature.Item) float64 {
	seconds := it.Fingerprint.Seconds()
	for _, w := range it.Windows {
		seconds = max(seconds, w.End)
	}
	return seconds
}

// withTwins puts each file's twins after it, and makes a group of any file that has only twins.
func (f *finder) withTwins(groups []Group, b *batch) []Group {
	grouped := map[string]bool{}
	for _, group := range groups {
		for _, id := range group.IDs {
			grouped[id] = true
		}
	}
	for _, it := range b.items {
		if !grouped[it.ID] && len(f.twins[it.ID]) > 0 {
			groups = append(groups, Group{Files: []File{f.files[it.ID]}})
		}
	}
	for i, group := range groups {
		groups[i] = Group{}
		for _, file := range group.Files {
			groups[i].add(file, file.Relation)
			for _, twin := range f.twins[file.ID] {
				groups[i].add(twin, cmp.Or(file.Relation, fingerprint.Identical))
			}
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return strings.Compare(a.IDs[0], b.IDs[0]) })
	return groups
}

func (g *Group) add(file File, relation fingerprint.Relation) {
	file.Relation = relation
	g.IDs = append(g.IDs, file.ID)
	g.Files = append(g.Files, file)
}
