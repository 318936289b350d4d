package main

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/collectortest"
	"github.com/nibs/nibs/collector/inspect"
)

type Session struct{ User string }

var rooms = map[string][]*Session{}

func Join(room, user string) *Session {
	session := &Session{User: user}
	rooms[room] = append(rooms[room], session)
	return session
}

// LeaveLast clears what it cuts off, unlike the one whose leak the README shows.
func LeaveLast(room string) {
	n := len(rooms[room])
	rooms[room] = slices.Delete(rooms[room], n-1, n)
}

func TestLeaveForgetsSession(t *testing.T) {
	Join("lobby", "ada")
	collectortest.ExpectFreed(t, Join("lobby", "grace"))
	LeaveLast("lobby")
}

func Example_whyAlive() {
	session := Join("attic", "ada")

	w := collector.MakeWeak(session)
	LeaveLast("attic") // should be the end of session
	path, err := inspect.PathTo(w)
	switch {
	case errors.Is(err, inspect.ErrFreed):
		fmt.Println("freed")
	case err != nil:
		fmt.Println("can't tell:", err)
	default:
		fmt.Println(path)
	}
	// Output: freed
}
