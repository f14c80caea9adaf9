//go:build js

// Package bridge moves promises, errors and arrays between Go and JavaScript.
package bridge

import (
	"slices"
	"syscall/js"
	"unsafe"
)

// Number is an element of a typed array.
type Number interface {
	~byte | ~uint32 | ~float32
}

// Await blocks until a promise settles. It deadlocks inside a [js.FuncOf] callback:
// call it from a goroutine.
func Await(promise js.Value) (value js.Value, err error) {
	done := make(chan struct{})
	settle := func(rejected bool) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			if value = args[0]; rejected {
				err = js.Error{Value: value}
			}
			close(done)
			return nil
		})
	}
	resolve, reject := settle(false), settle(true)
	defer resolve.Release()
	defer reject.Release()
	promise.Call("then", resolve, reject)
	<-done
	return value, err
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
