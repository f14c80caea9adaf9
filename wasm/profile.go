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
		p, err := readProfile(request.Get("profile"))
		return object{
			"name":         p.Name,
			"features":     p.Features,
			"media":        string(p.Media()),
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
		}, err
	}
	operations["profiles"] = func(js.Value) (any, error) { return toArray(profile.Names(), unchanged), nil }
}

// defined holds the user's own profiles, by the names that their signatures carry.
var defined = map[string]profile.Profile{}

func profileNamed(name string) (profile.Profile, error) {
	if p, ok := defined[name]; ok {
		return p, nil
	}
	return profile.Named(name)
}

func profileOf(it signature.Item) (profile.Profile, error) {
	if p, ok := defined[it.Profile]; ok {
		return p, nil
	}
	return profile.Of(it.Profile)
}

// readProfile takes a name, or a definition whose missing fields are those of its features.
func readProfile(v js.Value) (profile.Profile, error) {
	if v.Type() == js.TypeString {
		return profileNamed(v.String())
	}
	p, err := profile.Named(v.Get("features").String())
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
