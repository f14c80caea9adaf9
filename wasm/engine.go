//go:build js

package main

import (
	"errors"
	"sync"
	"syscall/js"
	"time"

	"github.com/semblance/semblance/core/collection"
	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/webgpu"
)

// engine is a way to compute distances. All give the same answers.
type engine string

const (
	auto  engine = "auto"
	gpu   engine = "webgpu"
	index engine = "index"
	simd  engine = "simd"
)

func readEngine(request js.Value) engine {
	e := auto
	setText(&e, request, "engine")
	return e
}

// job is work that the CPU can do, and perhaps the GPU.
type job struct {
	class jobClass
	// units is how many queries or pairs it holds, each of about the same cost within its class.
	units int
	cpu   engine
	onCPU func() error
	onGPU func(*collection.Offload) error
}

// graphics is the one device of all collections. It is opened when it is first needed.
var graphics struct {
	sync.Mutex
	*webgpu.GPU
	// failures counts since the last success, and refusal is why no device was given.
	failures int
	refusal  error
}

// mostFailures is how often in a row the GPU may fail before it is no longer chosen.
const mostFailures = 3

func init() {
	operations["adapter"] = func(request js.Value) (any, error) {
		graphics.Lock()
		defer graphics.Unlock()
		openGPU(request.Get("gpu"))
		if graphics.refusal != nil {
			return js.Undefined(), nil //nolint:nilerr // having no adapter is an answer
		}
		return object{"name": graphics.Name, "software": graphics.Software}, nil
	}
}

func openGPU(api js.Value) {
	if graphics.GPU == nil || graphics.Lost() {
		graphics.GPU, graphics.refusal = webgpu.Open(api)
	}
}

// offload is a collection's copy on one device.
type offload struct {
	*collection.Offload
	scanner *webgpu.Scanner
	device  *webgpu.GPU
}

func (c *openCollection) leaveGPU() {
	if c.onGPU != nil {
		c.onGPU.scanner.Close()
		c.onGPU = nil
	}
}

// run does a job and says how. Unless the GPU was asked for by name, the CPU takes over
// when it fails.
func (c *openCollection) run(wanted engine, j job) (stats object, err error) {
	switch {
	case wanted != auto && wanted != gpu && wanted != index && wanted != simd:
		return nil, signature.Invalid("engine", "is %q; it must be auto, webgpu, index or simd", string(wanted))
	case wanted == gpu && j.onGPU == nil:
		return nil, signature.Invalid("engine", "webgpu computes SQFD only")
	}
	timing := c.timings.of(j.class)
	if wanted == gpu {
		stats, err = c.runOnGPU(j, &timing.gpu)
		if errors.Is(err, webgpu.ErrUnavailable) {
			return c.runOnGPU(j, &timing.gpu) // on a new device
		}
		return stats, err
	}
	if wanted == auto && j.onGPU != nil && timing.favoursGPU(j) && c.hasRealGPU() {
		stats, err = c.runOnGPU(j, &timing.gpu)
		if !isGPUFailure(err) {
			return stats, err
		}
	}
	start := time.Now()
	err = j.onCPU()
	took := time.Since(start)
	if err == nil && (wanted != simd || !c.Indexed()) {
		timing.cpu.add(j, took)
	}
	return object{"engine": string(j.cpu), "millis": millis(took)}, err
}

func isGPUFailure(err error) bool {
	return errors.Is(err, webgpu.ErrUnavailable) || errors.Is(err, webgpu.ErrUnsuitable)
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func (c *openCollection) hasRealGPU() bool {
	graphics.Lock()
	defer graphics.Unlock()
	if graphics.refusal != nil || graphics.failures >= mostFailures {
		return false
	}
	openGPU(c.gpuAPI)
	return graphics.refusal == nil && !graphics.Software
}

func (c *openCollection) runOnGPU(j job, record *record) (object, error) {
	graphics.Lock()
	defer graphics.Unlock()
	openGPU(c.gpuAPI)
	if graphics.refusal != nil {
		return nil, graphics.refusal
	}
	if c.onGPU == nil || c.onGPU.device != graphics.GPU {
		scanner := graphics.NewScanner(c.Profile().Kernel)
		c.onGPU = &offload{c.Offload(scanner), scanner, graphics.GPU}
	}
	scanner := c.onGPU.scanner
	scanner.Busy = 0
	start := time.Now()
	err := j.onGPU(c.onGPU.Offload)
	took := time.Since(start)
	if errors.Is(err, webgpu.ErrUnavailable) {
		graphics.failures++
		graphics.Close()
	} else if err == nil {
		graphics.failures = 0
		record.add(j, took)
	}
	return object{"engine": string(gpu), "millis": millis(took), "gpuMillis": millis(scanner.Busy)}, err
}
