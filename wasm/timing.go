//go:build js

package main

import (
	"time"
)

// timings holds how long jobs took, so that the quicker engine can be chosen.
type timings map[jobClass]*timing

type jobClass struct {
	kind string
	many bool
	// magnitude is the power of two of the collection's size.
	magnitude int
}

type timing struct{ cpu, gpu record }

type record struct {
	runs int
	// usual is the time a unit in the latest runs. The first, which compiles and uploads, is forgotten.
	usual time.Duration
}

func (t timings) of(class jobClass) *timing {
	if t[class] == nil {
		t[class] = new(timing)
	}
	return t[class]
}

func (r *record) add(j job, took time.Duration) {
	took /= time.Duration(j.units)
	r.runs++
	if r.runs <= 2 {
		r.usual = took
	}
	r.usual += (took - r.usual) / 4
}

// roundTrip is about the least that a GPU takes to answer.
const roundTrip = 3 * time.Millisecond

// favoursGPU tries the GPU only once the CPU has proved slow, and then keeps to the quicker.
func (t *timing) favoursGPU(j job) bool {
	return t.cpu.usual*time.Duration(j.units) > roundTrip && (t.gpu.runs < 2 || t.gpu.usual < t.cpu.usual)
}
