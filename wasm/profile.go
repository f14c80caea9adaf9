//go:build js

package main

import (
	"cmp"
	"syscall/js"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

func init() {
	operations["profile"] = func(request js.Value) (any, error) {
		p, err := readProfile(request.Get("profile"))
		return object{
			"name": p.Name, "features": p.Features, "weights": list(p.Weights, same), "k": p.K, "power": p.Power,
			"kernel": string(p.Kernel.Kind), "ground": string(p.Kernel.Ground), "sigma": p.Kernel.Sigma, "alpha": p.Kernel.Alpha,
			"emdGround": string(p.EMDGround), "copyDistance": p.CopyDistance, "media": string(p.Media()), "dims": p.Dims(),
		}, err
	}
	operations["profiles"] = func(js.Value) (any, error) { return list(profile.Names(), same), nil }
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
		p.Weights = each(weights, js.Value.Float)
	}
	setText(&p.EMDGround, v, "emdGround")
	err = cmp.Or(setNumber(&p.K, v, "k"), setNumber(&p.Power, v, "power"), setNumber(&p.CopyDistance, v, "copyDistance"), setKernel(&p.Kernel, v))
	if err != nil {
		return p, err
	}
	if p, err = profile.Define(p); err == nil {
		defined[p.Name] = p
	}
	return p, err
}

func setKernel(k *sqfd.Kernel, from js.Value) error {
	setText(&k.Kind, from, "kernel")
	setText(&k.Ground, from, "ground")
	return cmp.Or(setNumber(&k.Sigma, from, "sigma"), setNumber(&k.Alpha, from, "alpha"))
}
