package main

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/collector/collectortest"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

func Example_backPointer() {
	type Widget struct{ collector.Object }
	type Layout struct{ Of *Widget }

	pinned := maptable.WeakToStrong[Widget, Layout]()
	layouts := maptable.Ephemeron[Widget, Layout]()
	a, b := new(Widget), new(Widget)
	pinned.Store(a, Layout{Of: a})
	layouts.Store(b, Layout{Of: b})

	collector.CollectExhaustively()
	fmt.Println(pinned.Len(), layouts.Len()) // 1 0
	// Output: 1 0
}

type Conn struct{ arc.Object }

func (c *Conn) Dealloc() { fmt.Println("closed") }

func Example_ownership() {
	conns := maptable.New(pointerfunctions.Strong[string](), pointerfunctions.Counted[*Conn]())
	conn := arc.New[Conn]() // count 1
	conns.Store("db", conn) // count 2
	arc.Release(conn)       // the table has the only count

	conns.Use("db", func(*Conn) {
		conns.Delete("db") // as another goroutine might
		fmt.Println("still open")
	}) // Dealloc runs here

	// Output:
	// still open
	// closed
}

func Example_testing() {
	files := maptable.StrongToWeak[string, File]()
	kept := &File{Path: "kept.go"}
	files.Store("kept", kept)
	files.Store("dropped", &File{Path: "dropped.go"})

	collector.CollectExhaustively()
	fmt.Println(files.Len()) // 1
	runtime.KeepAlive(kept)  // without this, 0
	// Output: 1
}

type Server struct{ sessions map[*Session]bool }

func (s *Server) Open(user string) *Session {
	session := &Session{User: user}
	s.sessions = map[*Session]bool{session: true}
	return session
}

func (s *Server) Close(session *Session) { delete(s.sessions, session) }

func TestCloseForgetsSession(t *testing.T) {
	server := new(Server)
	session := server.Open("ada")
	collectortest.ExpectFreed(t, session, server) // while server lives on
	server.Close(session)
}
