package collector

import "github.com/nibs/nibs/internal/header"

// Object is a one-word header to embed, by value, in a struct:
//
//	type Node struct {
//		collector.Object
//		Name string
//	}
//
// It lets ephemeron tables keep their values inside the struct, so that a value
// may point back at it and both still die. The zero value is ready.
//
// Don't copy a struct that has a header; go vet reports it. The copy counts as a
// new object with no values, but keeps the original alive until it is first
// used as a key.
//
// A header that holds values points at itself, which keeps a finalizer set with
// runtime.SetFinalizer from running. Use [OnFinalize].
type Object struct {
	objectHeader
}

// objectHeader gives the embedded field an unexported name.
type objectHeader = header.Header

// Embedding a header is what makes a type an ephemeron key.
var _ header.Holder = &Object{objectHeader: objectHeader{}}
