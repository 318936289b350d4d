package collectortest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/collector/collectortest"
	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	toucher interface{ touch() }
	wrapper struct {
		id int
		*session
	}
	server struct {
		name  string
		peers [3]wrapper
	}
	bulky struct {
		padding [100]uint64
		owner   *session
	}
)

var (
	current   *session
	stack     []*session
	byUser    map[string]*session
	byID      map[int]wrapper
	callback  func()
	listener  toucher
	anything  any
	inbox     chan *session
	queue     *dispatch.Queue
	table     any
	published atomic.Pointer[server]
	shared    sync.Map
	request   context.Context
	interior  *uint64
	preset    = &server{name: "laid out by the linker"}
)

// A holder keeps a session alive until its release is called.
type holder struct {
	name  string
	plant func(s *session) (release func())
	// What the failure must match in any binary, and in one with symbols.
	always, withSymbols []string
}

func set[T any](variable *T, value T) (release func()) {
	*variable = value
	return func() { *variable = *new(T) }
}

func store[K, V any](t *maptable.Table[K, V], key K, value V) (release func()) {
	t.Store(key, value)
	return set[any](&table, t)
}

//go:noinline
func (b *bulky) counter() *uint64 { return &b.padding[5] }

//go:noinline
func callbackFor(held *session) func() { return func() { held.touch() } }

//go:noinline
func serve(client *session, started, stop chan struct{}) {
	close(started)
	<-stop
	client.touch()
}

const (
	here    = `holders_test\.go:\d+`
	closure = `closure collectortest_test\.callbackFor\.func1`
)

var holders = []holder{
	{"global", func(s *session) func() { return set(&current, s) },
		[]string{"global"}, []string{`collectortest_test\.current`}},
	{"field", func(s *session) func() { return set(&current, &session{next: s}) },
		[]string{"global"}, []string{`collectortest_test\.session.*\.next`}},
	{"initializer", func(s *session) func() { return set(&preset.peers[1].session, s) },
		[]string{"global"}, []string{`collectortest_test\.preset\.peers\[1\]\.session`}},
	{"spare capacity", func(s *session) func() { return set(&stack, []*session{nil, nil, s}[:2]) },
		[]string{"global"}, []string{`\.stack`, `\[2\]`, "spare capacity of a slice of length 2"}},
	{"front of a slice", func(s *session) func() { return set(&stack, []*session{s, nil, nil}[1:]) },
		[]string{"global"}, []string{`\.stack`, "outside the bounds"}},
	{"small map", func(s *session) func() { return set(&byUser, map[string]*session{"ada": s}) },
		[]string{"global"}, []string{`\.byUser`, `map\[string\]\*collectortest_test\.session.*value`}},
	{"large map", func(s *session) func() {
		release := set(&byID, map[int]wrapper{-1: {session: s}})
		for i := range 3000 {
			byID[i] = wrapper{}
		}
		return release
	}, []string{"global"}, []string{`\.byID`, `value\.session`}},
	{"closure", func(s *session) func() { return set(&callback, callbackFor(s)) },
		[]string{closure, here}, []string{`\.callback\b`, "captures held"}},
	{"method value", func(s *session) func() { return set(&callback, s.touch) },
		[]string{`method value collectortest_test\.\(\*session\)\.touch`}, []string{`\.callback\b`}},
	{"interface", func(s *session) func() { return set[toucher](&listener, wrapper{1, s}) },
		[]string{"global"}, []string{`\.listener`, `collectortest_test\.wrapper.*\.session`}},
	{"empty interface", func(s *session) func() { return set[any](&anything, &server{peers: [3]wrapper{2: {1, s}}}) },
		[]string{"global"}, []string{`\.anything`, `collectortest_test\.server.*\.peers\[2\]\.session`}},
	{"channel buffer", func(s *session) func() {
		release := set(&inbox, make(chan *session, 4))
		inbox <- s
		return release
	}, []string{"global"}, []string{`\.inbox`, `chan \*collectortest_test\.session.*buffered element`}},
	{"blocked goroutine", func(s *session) func() {
		started, stop := make(chan struct{}), make(chan struct{})
		go serve(s, started, stop)
		<-started
		return func() { close(stop) }
	}, []string{"goroutine", `collectortest_test\.serve`, here}, []string{`\bclient\b`}},
	{"timer", func(s *session) func() {
		fired := make(chan struct{})
		timer := time.AfterFunc(time.Hour, func() { s.touch(); close(fired) })
		reference := weakTimer(timer)
		return func() { reference().Reset(0); <-fired }
	}, []string{"closure ", here}, []string{`(?i)timer`, "captures s"}},
	{"queued task", func(s *session) func() {
		release := set(&queue, dispatch.NewSerial("held"))
		queue.Suspend()
		queue.Async(callbackFor(s))
		return func() { queue.Resume(); queue.Sync(func() {}); release() }
	}, []string{closure, here}, []string{`\.queue`, `dispatch\.Queue`, "captures held"}},
	{"table value", func(s *session) func() {
		return store(maptable.StrongToStrong[string, *session](), "ada", &session{next: s})
	},
		[]string{"global"}, []string{`\.table`, `table\[string,\*collectortest_test\.session\], value`, `\.next`}},
	{"table value in a pair", func(s *session) func() {
		return store(maptable.StrongToStrong[[17]int8, wrapper](), [17]int8{}, wrapper{1, s})
	},
		[]string{"global"}, []string{`\.value\.session`}},
	{"table value beside its key", func(s *session) func() { return store(maptable.StrongToStrong[int, *session](), 1, &session{next: s}) },
		[]string{"global"}, []string{`table\[.*\bvalue`, `\.next`}},
	{"table value under a weak key", func(s *session) func() { return store(maptable.WeakToStrong[server, wrapper](), preset, wrapper{1, s}) },
		[]string{"global"}, []string{`table\[.*\bvalue`, `collectortest_test\.wrapper.*\.session`}},
	{"table key", func(s *session) func() { return store(maptable.StrongToStrong[*session, int](), &session{next: s}, 1) },
		[]string{"global"}, []string{`table\[.*\bkey`, `\.next`}},
	{"key of a set", func(s *session) func() {
		return store(maptable.StrongToStrong[wrapper, struct{}](), wrapper{1, s}, struct{}{})
	},
		[]string{"global"}, []string{`table\[.*\bkey`, `collectortest_test\.wrapper.*\.session`}},
	{"atomic pointer", func(s *session) func() {
		published.Store(&server{peers: [3]wrapper{{1, s}}})
		return func() { published.Store(nil) }
	}, []string{"global"}, []string{`\.published`, `\.peers\[0\]\.session`}},
	{"sync.Map", func(s *session) func() {
		shared.Store("ada", wrapper{1, s})
		return shared.Clear
	}, []string{"global"}, []string{`\.shared`, `collectortest_test\.wrapper.*\.session`}},
	{"context", func(s *session) func() {
		return set(&request, context.WithValue(context.Background(), wrapper{}, s))
	}, []string{"global"}, []string{`\.request`, `context\.valueCtx.*\.val`}},
	{"counted objects", func(s *session) func() {
		outer, inner := arc.New[texture](), arc.New[texture]()
		outer.base.Store(inner)
		inner.owner = s
		return set[any](&anything, outer)
	}, []string{"global"}, []string{`texture \.base\n`, `texture \.owner\n`}},
	{"interior pointer", func(s *session) func() { return set(&interior, (&bulky{owner: s}).counter()) },
		[]string{"global"}, []string{`\.interior`, "same allocation", `collectortest_test\.bulky.*\.owner`}},
}

// weakTimer keeps the test itself off the path to a timer's function.
func weakTimer(timer *time.Timer) func() *time.Timer { return collector.MakeWeak(timer).Load }

const (
	advice      = "go test -o"
	needSymbols = "COLLECTORTEST_NEED_SYMBOLS"
)

func TestHoldersAreNamed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // hundreds of small GC cycles cost far less on one core
	for _, h := range holders {
		t.Run(h.name, func(t *testing.T) {
			r, s := new(recorder), new(session)
			collectortest.ExpectFreed(r, s)
			collectortest.ExpectFreed(t, s)
			defer h.plant(s)()

			failure := r.end()
			t.Log(failure)
			patterns := append(h.always, `^\*collectortest_test\.session was not freed`)
			if os.Getenv(needSymbols) != "" {
				assert.NotContains(t, failure, advice)
			}
			if !strings.Contains(failure, advice) {
				patterns = append(patterns, h.withSymbols...)
			}
			for _, pattern := range patterns {
				assert.Regexp(t, pattern, failure)
			}
		})
	}
}

// The binary is built with the flag that a stripped one advises, and otherwise
// like this one.
func TestHoldersAreNamedWithSymbols(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("needs the go command and a few seconds")
	}
	info, ok := debug.ReadBuildInfo()
	require.True(t, ok)
	var flags []string
	for _, s := range info.Settings {
		if s.Key == "-race" || s.Key == "-tags" {
			flags = append(flags, s.Key+"="+s.Value)
		}
	}
	modes := []string{"default"}
	if len(flags) == 0 && runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		modes = append(modes, "pie") // only here, since it compiles the standard library anew
	}
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			args := append([]string{"test", "-o", filepath.Join(t.TempDir(), "leak.test"), "-buildmode=" + mode, "-count=1", "-vet=off", "-run=^TestHoldersAreNamed$"}, flags...)
			command := exec.CommandContext(t.Context(), "go", args...)
			command.Env = append(os.Environ(), needSymbols+"=1", "GOARCH="+runtime.GOARCH)
			output, err := command.CombinedOutput()
			require.NoError(t, err, "%s", output)
		})
	}
}
