//go:build js

// Package webgpu computes SQFD's products, and chooses the nearest, in WGSL compute
// shaders that it drives through syscall/js.
//
// Every call waits for promises, so none may be made from inside a [js.FuncOf] callback.
package webgpu

import (
	"errors"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/semblance/semblance/internal/bridge"
)

var (
	// ErrUnavailable is wrapped by the error for a host with no adapter, a lost device,
	// or one that refused the work.
	ErrUnavailable = errors.New("WebGPU is unavailable")
	// ErrUnsuitable is wrapped by the error for signatures that the shaders cannot take.
	ErrUnsuitable = errors.New("WebGPU cannot take these signatures")
)

// The flags of GPUBufferUsage and GPUMapMode.
const (
	mapRead = 1
	copySrc = 4
	copyDst = 8
	storage = 128
)

// largestBuffer is in bytes. Larger ones gain no speed, and pass through Go's memory,
// which never shrinks.
const largestBuffer = 64 << 20

type object = map[string]any

// GPU is an open device.
type GPU struct {
	// Name describes the adapter.
	Name string
	// Software says that the adapter is an emulation on the CPU.
	Software bool

	device, queue js.Value
	pipelines     map[string]js.Value
	lost          bool
	// The limits of one buffer, in words, and of one dimension of a dispatch.
	maxWords, maxGroups int
}

// Open asks for a device. api is navigator.gpu, which may be undefined.
func Open(api js.Value) (g *GPU, err error) {
	defer unavailable(&err)
	defer bridge.Catch(&err)
	if !api.Truthy() {
		return nil, errors.New("this host does not have it, or it is turned off")
	}
	adapter, err := bridge.Await(api.Call("requestAdapter", object{"powerPreference": "high-performance"}))
	if err != nil {
		return nil, err
	}
	if !adapter.Truthy() {
		return nil, errors.New("there is no adapter")
	}
	device, err := bridge.Await(adapter.Call("requestDevice"))
	if err != nil {
		return nil, err
	}
	limits := device.Get("limits")
	bindingBytes := limits.Get("maxStorageBufferBindingSize").Int()
	bufferBytes := min(largestBuffer, bindingBytes, limits.Get("maxBufferSize").Int())
	g = &GPU{
		Software:  adapter.Get("isFallbackAdapter").Truthy(),
		device:    device,
		queue:     device.Get("queue"),
		pipelines: map[string]js.Value{},
		maxWords:  bufferBytes / 4,
		maxGroups: limits.Get("maxComputeWorkgroupsPerDimension").Int(),
	}
	if info := adapter.Get("info"); info.Truthy() {
		g.Name = nameOf(info)
		g.Software = g.Software || info.Get("isFallbackAdapter").Truthy()
	}
	go func() {
		_, _ = bridge.Await(device.Get("lost")) // it never rejects
		g.lost = true
	}()
	return g, nil
}

// nameOf joins those parts of an adapter's description that the browser fills in.
func nameOf(info js.Value) string {
	var parts []string
	for _, field := range []string{"vendor", "architecture", "device"} {
		if part := info.Get(field).String(); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

// unavailable, when deferred, wraps any other error in ErrUnavailable.
func unavailable(err *error) {
	if *err != nil && !errors.Is(*err, ErrUnsuitable) {
		*err = fmt.Errorf("%w: %s", ErrUnavailable, (*err).Error())
	}
}

// Lost reports whether the device has gone, with all that it held.
func (g *GPU) Lost() bool { return g.lost }

// Close gives the device back.
func (g *GPU) Close() {
	g.lost = true
	g.device.Call("destroy")
}

// checked runs work and waits for the device's verdict on it. Without that, a buffer
// that could not be made would only yield zeros.
func (g *GPU) checked(work func() error) (err error) {
	defer unavailable(&err)
	g.device.Call("pushErrorScope", "validation")
	g.device.Call("pushErrorScope", "out-of-memory")
	func() {
		defer bridge.Catch(&err)
		err = work()
	}()
	for _, verdict := range []js.Value{g.device.Call("popErrorScope"), g.device.Call("popErrorScope")} {
		fault, failure := bridge.Await(verdict)
		if failure != nil {
			err = failure
		} else if fault.Truthy() {
			err = js.Error{Value: fault}
		}
	}
	if g.lost {
		return errors.New("the device was lost")
	}
	return err
}

func (g *GPU) pipeline(source string) (js.Value, error) {
	if p, ok := g.pipelines[source]; ok {
		return p, nil
	}
	module := g.device.Call("createShaderModule", object{"code": source})
	descriptor := object{"layout": "auto", "compute": object{"module": module, "entryPoint": "main"}}
	p, err := bridge.Await(g.device.Call("createComputePipelineAsync", descriptor))
	if err == nil {
		g.pipelines[source] = p
	}
	return p, err
}

// buffer is memory on the device. Its zero value holds none.
type buffer struct {
	js.Value
	words int
}

// reserve makes b hold at least so many words, whose content is then unspecified.
func (g *GPU) reserve(b *buffer, words, usage int) {
	if b.words < words {
		b.free()
		*b = buffer{g.device.Call("createBuffer", object{"size": 4 * words, "usage": usage}), words}
	}
}

func (b *buffer) free() {
	if b.words > 0 {
		b.Call("destroy")
	}
	*b = buffer{}
}

func upload[T uint32 | float32](g *GPU, b *buffer, words []T) {
	g.reserve(b, len(words), storage|copyDst)
	g.queue.Call("writeBuffer", b.Value, 0, bridge.ToJS(words))
}

// dispatch adds a pass of x by y workgroups, with the buffers bound in order.
func (g *GPU) dispatch(encoder, pipeline js.Value, x, y int, buffers ...buffer) {
	entries := make([]any, len(buffers))
	for i, b := range buffers {
		entries[i] = object{"binding": i, "resource": object{"buffer": b.Value}}
	}
	layout := pipeline.Call("getBindGroupLayout", 0)
	group := g.device.Call("createBindGroup", object{"layout": layout, "entries": entries})
	pass := encoder.Call("beginComputePass")
	pass.Call("setPipeline", pipeline)
	pass.Call("setBindGroup", 0, group)
	pass.Call("dispatchWorkgroups", x, y)
	pass.Call("end")
}
