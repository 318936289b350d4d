package inspect_test

import (
	"fmt"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/inspect"
)

type upload struct{ body *[4096]byte }

var pendingUploads []*upload

// finishUpload cuts an upload off the list but forgets to clear its element.
func finishUpload() collector.Weak[upload] {
	u := &upload{new([4096]byte)}
	pendingUploads = append(pendingUploads, u)
	pendingUploads = pendingUploads[:len(pendingUploads)-1]
	return collector.MakeWeak(u)
}

func ExamplePathTo() {
	w := finishUpload()

	path, err := inspect.PathTo(w) // print it, or draw its DOT
	fmt.Println(path.Root.Kind == inspect.GlobalRoot, len(path.Hops), err)

	clear(pendingUploads[:cap(pendingUploads)])
	_, err = inspect.PathTo(w)
	fmt.Println(err)
	// Output:
	// true 2 <nil>
	// the object has been freed
}

func ExampleReferrersOf() {
	referrers, err := inspect.ReferrersOf(finishUpload())
	fmt.Println(referrers.Count, err)
	// Output: 1 <nil>
}

func ExampleRetainedBy() {
	retained, err := inspect.RetainedBy(finishUpload())
	fmt.Println(retained.Objects, "objects,", retained.Bytes/1024, "KiB,", err)
	// Output: 2 objects, 4 KiB, <nil>
}
