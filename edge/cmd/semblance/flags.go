package main

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/wire"
)

// recipeFlags are the flags that choose a profile, but for k, which eval has several of.
type recipeFlags struct {
	Profile string    `placeholder:"P" help:"A built-in profile (${profiles}), or a file that defines one."`
	Weights []float64 `placeholder:"W" help:"A weight for each dimension."`
}

type profileFlags struct {
	Recipe recipeFlags `embed:""`
	K      *int        `short:"k" placeholder:"N" help:"The most points in a signature."`
}

func (f profileFlags) given() bool {
	return f.Recipe.Profile != "" || f.Recipe.Weights != nil || f.K != nil
}

// resolve returns the chosen profile: --profile, or else base, as the other flags change it.
func (f profileFlags) resolve(base profile.Profile) (p profile.Profile, err error) {
	if p = base; f.Recipe.Profile != "" {
		if p, err = readProfile(f.Recipe.Profile); err != nil {
			return p, err
		}
	}
	if p.K = *cmp.Or(f.K, &p.K); f.Recipe.Weights != nil {
		p.Weights = f.Recipe.Weights
	}
	return profile.Define(p)
}

func readProfile(name string) (profile.Profile, error) {
	p, unknown := profile.Named(name)
	if unknown == nil {
		return p, nil
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return p, fmt.Errorf("%w, or a file", unknown)
	} else if err != nil {
		return p, err
	}
	defer file.Close()
	definition, err := io.ReadAll(wire.Text(file))
	if err == nil {
		p, err = wire.ParseProfile(definition)
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

// chooser returns the flags' profile for each kind of media. With --profile there is
// only that one; without, base gives each kind's own.
func (f profileFlags) chooser(base func(profile.Media) profile.Profile) (chooser, error) {
	if f.Recipe.Profile == "" {
		return func(kind profile.Media) (profile.Profile, error) { return f.resolve(base(kind)) }, nil
	}
	p, err := f.resolve(profile.Profile{})
	return only(p), err
}

// ofSignature returns the profile that gives the distances of a signature with a profile name.
func (f profileFlags) ofSignature(name string) (profile.Profile, error) {
	if !f.given() {
		p, err := profile.Of(name)
		if err != nil {
			err = fmt.Errorf("%w: pass the --profile, -k and --weights that made it", err)
		}
		return p, err
	}
	p, err := f.resolve(profile.Default(profile.MediaOf(name)))
	if err == nil && p.SignatureName() != name {
		err = signature.Mismatch(name, p.SignatureName())
	}
	return p, err
}

type profileCommand struct {
	Name    string    `arg:"" default:"image" help:"A built-in profile (${profiles}), or a file."`
	K       *int      `short:"k" placeholder:"N" help:"The most points in a signature."`
	Weights []float64 `placeholder:"W" help:"A weight for each dimension."`
}

func (cmd profileCommand) Run(c *console) error {
	p, err := profileFlags{recipeFlags{cmd.Name, cmd.Weights}, cmd.K}.resolve(profile.Profile{})
	if err != nil {
		return err
	}
	text, err := json.Marshal(wire.FromProfile(p), jsontext.WithIndent("  "))
	return cmp.Or(err, c.print(wire.FromProfile(p), "%s\n", text))
}

type rootFlag struct {
	Root string `placeholder:"DIR" help:"Name each file by its path below this folder, not by its absolute path."`
}

func (r rootFlag) namer() func(file) (string, error) {
	if r.Root == "" {
		return nil
	}
	root, rootErr := filepath.Abs(r.Root)
	return func(f file) (string, error) {
		below, err := filepath.Rel(root, f.absolute)
		if err != nil || !filepath.IsLocal(below) {
			return "", cmp.Or(rootErr, fmt.Errorf("it is not below the root, %s", root))
		}
		return textOf(filepath.ToSlash(below)), nil
	}
}
