package wire

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/refine"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

// Profile is a whole profile.
type Profile struct {
	Name         string           `json:"name"`
	Features     string           `json:"features"`
	Weights      []float64        `json:"weights"`
	K            int              `json:"k"`
	Power        float64          `json:"power"`
	Kernel       sqfd.Kind        `json:"kernel"`
	Ground       signature.Ground `json:"ground"`
	Sigma        float64          `json:"sigma"`
	Alpha        float64          `json:"alpha"`
	EMDGround    signature.Ground `json:"emdGround"`
	CopyDistance float64          `json:"copyDistance"`
}

// FromProfile returns the JSON form of a profile.
func FromProfile(p profile.Profile) Profile {
	return Profile{
		Name: p.Name, Features: p.Features, Weights: p.Weights, K: p.K, Power: p.Power,
		Kernel: p.Kernel.Kind, Ground: p.Kernel.Ground, Sigma: p.Kernel.Sigma, Alpha: p.Kernel.Alpha,
		EMDGround: p.EMDGround, CopyDistance: p.CopyDistance,
	}
}

// MaxProfile is the limit in bytes of a definition.
const MaxProfile = 1 << 20

// ParseProfile reads a built-in name in quotes, or a definition. Fields that a definition
// leaves out are those of the profile that its features name, and its own name is ignored.
func ParseProfile(data jsontext.Value) (profile.Profile, error) {
	return ResolveProfile(data, profile.Profile{})
}

// ResolveProfile is [ParseProfile] for a collection that may exist already. A name without a
// version means the version that the collection has.
func ResolveProfile(data jsontext.Value, existing profile.Profile) (profile.Profile, error) {
	if len(data) > MaxProfile {
		return profile.Profile{}, signature.Invalid("profile", "is past the limit of %d bytes", MaxProfile)
	}
	if data.Kind() != '"' {
		return parseDefinition(data, existing)
	}
	var name string
	if err := Unmarshal(data, &name); err != nil {
		return profile.Profile{}, err
	}
	return profile.Resolve(name, existing)
}

func parseDefinition(data jsontext.Value, existing profile.Profile) (profile.Profile, error) {
	var given Profile
	if err := Unmarshal(data, &given, json.RejectUnknownMembers(true)); err != nil {
		return profile.Profile{}, err
	}
	base, err := profile.Resolve(cmp.Or(given.Features, given.Name), existing)
	if err != nil {
		return base, signature.Invalid("features", "must name a built-in profile: %v", profile.Names())
	}
	// JavaScript writes NaN as null, which would be read as a weight of 0.
	var strict struct {
		Weights *Numbers `json:"weights"`
	}
	if err := Unmarshal(data, &strict); err != nil {
		return base, err
	}
	whole := FromProfile(base)
	if err := Unmarshal(data, &whole); err != nil {
		return base, err
	}
	return profile.Define(profile.Profile{
		Features:     base.Features,
		Weights:      whole.Weights,
		K:            whole.K,
		Power:        whole.Power,
		Kernel:       sqfd.Kernel{Kind: whole.Kernel, Ground: whole.Ground, Sigma: whole.Sigma, Alpha: whole.Alpha},
		EMDGround:    whole.EMDGround,
		CopyDistance: whole.CopyDistance,
	})
}

// Collection describes a collection.
type Collection struct {
	Name    string  `json:"name"`
	Profile Profile `json:"profile"`
	Items   int     `json:"items"`
	// Shards is 0 on a server that has none.
	Shards int `json:"shards,omitzero"`
}

// Measure chooses a distance. What it leaves out comes from the signatures' profile.
type Measure struct {
	Metric refine.Metric    `json:"metric,omitempty" default:"sqfd" enum:"sqfd,emd" help:"sqfd or emd."`
	Kernel sqfd.Kind        `json:"kernel,omitempty" help:"SQFD's kernel: gaussian, inverse or minus."`
	Ground signature.Ground `json:"ground,omitempty" help:"The ground distance: l2sq, l2 or l1."`
	Sigma  *float64         `json:"sigma,omitzero" help:"The width of the gaussian kernel."`
	Alpha  *float64         `json:"alpha,omitzero" help:"The offset of the inverse kernel."`
}

// Apply returns p with the chosen distance.
func (m Measure) Apply(p profile.Profile) (profile.Profile, refine.Metric) {
	p.Kernel.Kind = cmp.Or(m.Kernel, p.Kernel.Kind)
	p.Kernel.Ground = cmp.Or(m.Ground, p.Kernel.Ground)
	if m.Sigma != nil {
		p.Kernel.Sigma = *m.Sigma
	}
	if m.Alpha != nil {
		p.Kernel.Alpha = *m.Alpha
	}
	p.EMDGround = cmp.Or(m.Ground, p.EMDGround)
	return p, cmp.Or(m.Metric, refine.SQFD)
}
