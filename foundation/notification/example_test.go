package notification_test

import (
	"fmt"
	"runtime"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/foundation/notification"
)

type Document struct{ title string }

type View struct{ title string }

func (v *View) Refresh(note notification.Note[int]) {
	fmt.Println(v.title, "shows revision", note.Payload)
}

var Saved = notification.NewName[int]("saved")

// An observer needs no removal.
func Example() {
	var center notification.Center
	view := &View{"preview"}
	notification.AddObserver(&center, Saved, view, (*View).Refresh)
	notification.Post(&center, Saved, nil, 1)
	runtime.KeepAlive(view) // its last use

	collector.CollectExhaustively()
	notification.Post(&center, Saved, nil, 2)
	fmt.Println(center.Len(), "registrations")
	// Output:
	// preview shows revision 1
	// 0 registrations
}

// A nil name hears all that one sender posts.
func ExampleFrom() {
	var center notification.Center
	notes, letter := &Document{"notes"}, &Document{"letter"}
	notification.Observe(&center, nil, func(note notification.Note[any]) {
		fmt.Println(note.Sender.(*Document).title, note.Name, note.Payload)
	}, notification.From(letter))

	notification.Post(&center, Saved, notes, 1)
	notification.Post(&center, Saved, letter, 2)
	// Output: letter saved 2
}

func ExampleOn() {
	var center notification.Center
	queue := dispatch.NewSerial("log")
	notification.Observe(&center, Saved, func(note notification.Note[int]) {
		fmt.Println("logged revision", note.Payload)
	}, notification.On(queue))

	notification.Post(&center, Saved, nil, 1)
	queue.Sync(func() {})
	// Output: logged revision 1
}

// A handler that acts once, even under concurrent posts.
func ExampleToken_Remove() {
	var center notification.Center
	notification.Observe(&center, Saved, func(note notification.Note[int]) {
		if note.Token.Remove() {
			fmt.Println("first saved as revision", note.Payload)
		}
	})
	notification.Post(&center, Saved, nil, 1)
	notification.Post(&center, Saved, nil, 2)
	// Output: first saved as revision 1
}
