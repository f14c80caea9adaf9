//go:build js

package main

import (
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

func init() {
	operations["profile"] = func(request js.Value) (any, error) {
		var existing profile.Profile
		setText(&existing.Features, request, "existing")
		p, err := resolveProfile(request.Get("profile"), existing)
		return definitionOf(p), err
	}
	operations["profiles"] = func(js.Value) (any, error) { return toArray(profile.Names(), unchanged), nil }
}

// defined holds the user's own profiles, by the names that their signatures carry.
var defined = map[string]profile.Profile{}

func definitionOf(p profile.Profile) object {
	return object{
		"name":         p.Name,
		"features":     p.Features,
		"media":        string(p.Media()),
		"fingerprints": p.Fingerprints(),
		"longestSide":  p.LongestSide(),
		"dims":         p.Dims(),
		"weights":      toArray(p.Weights, unchanged),
		"k":            p.K,
		"power":        p.Power,
		"kernel":       string(p.Kernel.Kind),
		"ground":       string(p.Kernel.Ground),
		"sigma":        p.Kernel.Sigma,
		"alpha":        p.Kernel.Alpha,
		"emdGround":    string(p.EMDGround),
		"copyDistance": p.CopyDistance,
	}
}

func profileOf(it signature.Item) (profile.Profile, error) {
	if p, ok := defined[it.Profile]; ok {
		return p, nil
	}
	return profile.Of(it.Profile)
}

func readProfile(v js.Value) (profile.Profile, error) { return resolveProfile(v, profile.Profile{}) }

// resolveProfile takes a name, or a definition whose missing fields are those of its features.
// A name with no version means that of the existing profile, if it has that name.
func resolveProfile(v js.Value, existing profile.Profile) (profile.Profile, error) {
	if v.Type() == js.TypeString {
		if p, ok := defined[v.String()]; ok {
			return p, nil
		}
		return profile.Resolve(v.String(), existing)
	}
	p, err := profile.Resolve(v.Get("features").String(), existing)
	if err != nil {
		return p, err
	}
	if weights := v.Get("weights"); !weights.IsUndefined() {
		p.Weights = fromArray(weights, js.Value.Float)
	}
	setText(&p.EMDGround, v, "emdGround")
	if err := setNumber(&p.K, v, "k"); err != nil {
		return p, err
	}
	if err := setNumber(&p.Power, v, "power"); err != nil {
		return p, err
	}
	if err := setNumber(&p.CopyDistance, v, "copyDistance"); err != nil {
		return p, err
	}
	if err := setKernel(&p.Kernel, v); err != nil {
		return p, err
	}
	p, err = profile.Define(p)
	if err != nil {
		return p, err
	}
	defined[p.Name] = p
	return p, nil
}

func setKernel(k *sqfd.Kernel, from js.Value) error {
	setText(&k.Kind, from, "kernel")
	setText(&k.Ground, from, "ground")
	if err := setNumber(&k.Sigma, from, "sigma"); err != nil {
		return err
	}
	return setNumber(&k.Alpha, from, "alpha")
}
