//go:build js

// Package bridge moves promises, errors and arrays between Go and JavaScript.
package bridge

import (
	"context"
	"slices"
	"syscall/js"
	"unsafe"
)

// Number is an element of a typed array.
type Number interface {
	~byte | ~uint32 | ~float32
}

// outcome is how a promise settled.
type outcome struct {
	value js.Value
	err   error
}

// outcomeOf returns a channel that gets one value when the promise settles, whether or not anyone still waits.
func outcomeOf(promise js.Value) <-chan outcome {
	settled := make(chan outcome, 1)
	var resolve, reject js.Func
	settle := func(o outcome) {
		resolve.Release()
		reject.Release()
		settled <- o
	}
	resolve = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settle(outcome{value: args[0]})
		return nil
	})
	reject = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settle(outcome{err: js.Error{Value: args[0]}})
		return nil
	})
	promise.Call("then", resolve, reject)
	return settled
}

// Await blocks until a promise settles. It deadlocks inside a [js.FuncOf] callback:
// call it from a goroutine.
func Await(promise js.Value) (js.Value, error) {
	o := <-outcomeOf(promise)
	return o.value, o.err
}

// AwaitContext is [Await] that gives up when ctx ends.
func AwaitContext(ctx context.Context, promise js.Value) (js.Value, error) {
	select {
	case o := <-outcomeOf(promise):
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// Catch, when deferred, turns an exception that JavaScript threw into an error.
func Catch(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case js.Error:
		*err = thrown
	default:
		panic(thrown)
	}
}

var uint8Array = js.Global().Get("Uint8Array")

// bytesOf views numbers as their bytes.
func bytesOf[T Number](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// ToJS copies numbers into a new Uint8Array.
func ToJS[T Number](s []T) js.Value {
	b := bytesOf(s)
	array := uint8Array.New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}

// FromJS copies a Uint8Array into new numbers.
func FromJS[T Number](array js.Value) []T {
	s := make([]T, array.Length()/int(unsafe.Sizeof(T(0))))
	js.CopyBytesToGo(bytesOf(s), array)
	return s
}

// Borrow copies a loan, an object with a byteLength and a method writeTo(address), into
// the memory of s. Go keeps every JavaScript value that it has seen until its own next
// garbage collection, which large arrays do nothing to bring on: a loan hides them.
func Borrow[T Number](s []T, loan js.Value) []T {
	n := loan.Get("byteLength").Int() / int(unsafe.Sizeof(T(0)))
	s = slices.Grow(s[:0], n)[:n]
	loan.Call("writeTo", uintptr(unsafe.Pointer(unsafe.SliceData(s))))
	return s
}
