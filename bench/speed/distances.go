package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/bench/internal/report"
	"github.com/semblance/semblance/core/emd"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/core/sqfd"
)

const dims = 7

// random returns signatures in the unit cube, whose weights sum to about 1.
func random(count, points int) []signature.Signature {
	r := rand.New(rand.NewPCG(uint64(points), 1))
	all := make([]signature.Signature, count)
	for k := range all {
		s := signature.Signature{Dims: dims}
		for range points * dims {
			s.Points = append(s.Points, r.Float32())
		}
		var total float32
		for i := range points {
			s.Weights = append(s.Weights, r.Float32())
			total += s.Weights[i]
		}
		for i := range s.Weights {
			s.Weights[i] /= total
		}
		all[k] = s
	}
	return all
}

func packed(all []signature.Signature) (out []signature.Packed) {
	for _, s := range all {
		out = append(out, must.Get(signature.Pack(s)))
	}
	return out
}

func kernels() (all []sqfd.Kernel) {
	for _, kind := range []sqfd.Kind{sqfd.Gaussian, sqfd.Inverse, sqfd.Minus} {
		for _, ground := range []signature.Ground{signature.L2Squared, signature.L2, signature.L1} {
			all = append(all, sqfd.Kernel{Kind: kind, Ground: ground, Sigma: 0.5, Alpha: 1})
		}
	}
	return all
}

// kernelTimes are the seconds for a pair under each kernel, at one vector width.
type kernelTimes struct {
	Bits        int
	Peak        float64
	Many, Alone []float64
}

const sqfdPoints = 64

// printKernels runs in a process of its own, since the vector width is fixed at the start.
func printKernels() error {
	all := random(2000, sqfdPoints)
	var times kernelTimes
	times.Bits, times.Peak = peak()
	for _, k := range kernels() {
		w := must.Get(sqfd.NewWorkspace(k))
		var many []sqfd.Prepared
		for _, p := range packed(all) {
			many = append(many, w.Prepare(p))
		}
		w.SetQuery(many[0])
		times.Many = append(times.Many, each(10*len(many), func(i int) { w.Estimate(many[i%len(many)]) }))
		times.Alone = append(times.Alone, each(500, func(i int) { must.Get(sqfd.Distance(all[0], all[i+1], k)) }))
	}
	return json.NewEncoder(os.Stdout).Encode(times)
}

func timeKernels(setting string) (times kernelTimes, err error) {
	self := exec.Command(must.Get(os.Executable()), "kernels")
	self.Env = append(os.Environ(), "GODEBUG="+setting)
	output, err := self.Output()
	if err != nil {
		return times, err
	}
	return times, json.Unmarshal(output, &times)
}

func (b *bench) sqfd() error {
	widest, err := timeKernels("")
	if err != nil {
		return err
	}
	widths := []kernelTimes{widest}
	if widest.Bits == 512 {
		widths = append(widths, must.Get(timeKernels("simd=256")))
	}
	all := random(200, sqfdPoints)
	var theirs []struct{ Seconds, Distance float64 }
	if err := b.peer("sqfd", map[string]any{"signatures": all, "kernels": kernels()}, &theirs); err != nil {
		return err
	}
	headings := []any{"Kernel", "OpenCV"}
	for _, w := range widths {
		headings = append(headings, fmt.Sprintf("One against many, %d-bit", w.Bits), "Share of peak")
	}
	t := report.NewTable(append(headings, "One pair, float64, nothing cached")...)
	for i, k := range kernels() {
		same := k.Kind != sqfd.Gaussian || k.Ground == signature.L2Squared
		if ours := must.Get(sqfd.Distance(all[0], all[1], k)); same && math.Abs(ours-theirs[i].Distance) > 2e-3 {
			return fmt.Errorf("%v: OpenCV gives %v, and we give %v", k, theirs[i].Distance, ours)
		}
		timeAndRatio := func(ours float64) string {
			return report.Duration(ours) + ", " + report.Ratio(theirs[i].Seconds, ours)
		}
		// A subtraction, a product or magnitude, and a sum for each dimension; then the kernel.
		operations := 3*dims + map[sqfd.Kind]int{sqfd.Gaussian: 18, sqfd.Inverse: 3, sqfd.Minus: 2}[k.Kind]
		cells := []any{fmt.Sprintf("`%s` on `%s`", k.Kind, k.Ground), report.Duration(theirs[i].Seconds)}
		for _, w := range widths {
			share := float64(operations*sqfdPoints*sqfdPoints) / w.Many[i] / w.Peak
			cells = append(cells, timeAndRatio(w.Many[i]), fmt.Sprintf("%.0f%%", 100*share))
		}
		t.Row(append(cells, timeAndRatio(widest.Alone[i]))...)
	}
	for _, w := range widths {
		fmt.Fprintf(t, "\nThe measured peak at %d bits is %.0f GFLOP/s.", w.Bits, w.Peak/1e9)
	}
	t.WriteString("\n")
	return t.Publish(b.Page, "sqfd")
}

// timeEMD returns the seconds for a pair, ours and then POT's, among signatures two by two.
func (b *bench) timeEMD(all []signature.Signature, ground signature.Ground) (ours, pot float64, err error) {
	var theirs struct {
		Seconds   float64
		Distances []float64
	}
	if err := b.peer("emd", map[string]any{"signatures": all, "ground": ground}, &theirs); err != nil {
		return 0, 0, err
	}
	solver := must.Get(emd.NewSolver(ground))
	pairs := packed(all)
	return each(len(all)/2, func(i int) {
		solver.SetQuery(pairs[2*i])
		if d := solver.Distance(pairs[2*i+1]); math.Abs(d-theirs.Distances[i]) > 1e-5*d {
			panic(fmt.Sprintf("POT gives %v, and we give %v", theirs.Distances[i], d))
		}
	}), theirs.Seconds, nil
}

func (b *bench) emd() error {
	sizes := []int{16, 32, 64, 128, 512}
	series := map[string][]float64{}
	t := report.NewTable("Points", "POT", "Semblance", "Ratio")
	for _, points := range sizes {
		// Enough different pairs that the processor cannot learn their branches.
		ours, pot, err := b.timeEMD(random(2*(8192/points), points), signature.L2)
		if err != nil {
			return err
		}
		series["Semblance"] = append(series["Semblance"], ours)
		series["POT"] = append(series["POT"], pot)
		t.Row(points, report.Duration(pot), report.Duration(ours), report.Ratio(pot, ours))
	}
	if err := b.plot("emd", "points in each signature", sizes, series); err != nil {
		return err
	}
	return t.Publish(b.Page, "emd")
}
