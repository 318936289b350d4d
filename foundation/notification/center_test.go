package notification

import (
	"encoding/json"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/internal/local"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object struct {
	heard int
	link  any
}

func (o *object) hear(Note[int]) { o.heard++ }

var ping, pong = NewName[int]("ping"), NewName[int]("pong")

func TestPostRunsHandlersOnItsOwnGoroutine(t *testing.T) {
	var c Center
	var got Note[int]
	var ranOn local.ID
	token := Observe(&c, ping, func(note Note[int]) { got, ranOn = note, local.Self() })
	Post(&c, ping, "any value", 7)
	Post(&c, NewName[int]("ping"), nil, 8)
	assert.Equal(t, Note[int]{ping, "any value", 7, token}, got)
	assert.Equal(t, local.Self(), ranOn)
	assert.Same(t, Default(), Default())
}

func TestPostNeitherAllocatesNorLocks(t *testing.T) {
	var c Center
	o := new(object)
	AddObserver(&c, ping, o, (*object).hear)
	AddObserver(&c, ping, o, (*object).hear, From(o))
	g := c.registry.Load()
	g.mu.Lock()
	defer g.mu.Unlock()
	assert.Zero(t, testing.AllocsPerRun(9, func() { Post(&c, ping, o, 1000) }))
	assert.Equal(t, 20, o.heard)
}

func TestSendersMatchByTypeAndAddress(t *testing.T) {
	type marker struct{}
	var c Center
	o, sender := new(object), new(object)
	AddObserver(&c, ping, o, (*object).hear, From(sender))
	AddObserver(&c, ping, o, (*object).hear, From(marker{}))
	for _, other := range []any{nil, (*object)(nil), new(object), &sender.heard, *sender, []int{1}, struct{}{}} {
		Post(&c, ping, other, 0)
	}
	assert.Zero(t, o.heard)
	Post(&c, ping, sender, 0)
	Post(&c, ping, marker{}, 0)
	assert.Equal(t, 2, o.heard)
}

func TestHandlersMayPostAddAndRemove(t *testing.T) {
	var c Center
	var log []string
	var doomed Token
	sender := new(object)
	logs := func(s string) func(Note[int]) { return func(Note[int]) { log = append(log, s) } }
	Observe(&c, ping, func(note Note[int]) {
		assert.True(t, note.Token.Remove())
		assert.True(t, doomed.Remove())
		Observe(&c, ping, logs("added"))
		Observe(&c, ping, logs("added for sender"), From(sender))
		Post(&c, pong, nil, 0)
	})
	doomed = Observe(&c, ping, logs("removed"))
	Observe(&c, ping, logs("last"))
	Observe(&c, pong, logs("nested"))
	Post(&c, ping, sender, 0)
	assert.Equal(t, []string{"nested", "last"}, log)
	Post(&c, ping, sender, 0)
	assert.Equal(t, []string{"last", "added", "added for sender"}, log[2:])
	assert.False(t, doomed.Remove())
	assert.False(t, Token{}.Remove())
}

func TestPanicReachesThePoster(t *testing.T) {
	var c Center
	o := new(object)
	token := Observe(&c, ping, func(Note[int]) { panic("from a handler") })
	AddObserver(&c, ping, o, (*object).hear)
	assert.PanicsWithValue(t, "from a handler", func() { Post(&c, ping, nil, 0) })
	token.Remove()
	Post(&c, ping, nil, 0)
	assert.Equal(t, 1, o.heard)
}

func TestMisuse(t *testing.T) {
	var c Center
	o, ignore := new(object), func(Note[int]) {}
	for _, misuse := range []struct {
		cause string
		call  func()
	}{
		{"observer is nil", func() { AddObserver(&c, ping, nil, (*object).hear) }},
		{"size", func() { AddObserver(&c, ping, new(struct{}), func(*struct{}, Note[int]) {}) }},
		{"handler is nil", func() { Observe(&c, ping, nil) }},
		{"captures the observer", func() { AddObserver(&c, ping, o, func(*object, Note[int]) { o.heard++ }) }},
		{"zero Name", func() { Observe(&c, new(Name[int]), ignore) }},
		{"Token is not", func() { c.RemoveObserver(Token{}, nil, nil) }},
		{"all names", func() { Observe(&c, nil, ignore) }},
		{"not a pointer", func() { Observe(&c, ping, ignore, From("text")) }},
		{"no name", func() { Post(&c, nil, nil, 0) }},
		{"no name", func() { Post(&c, new(Name[int]), nil, 0) }},
		{"center is nil", func() { Post(nil, ping, nil, 0) }},
		{"center is nil", func() { Observe(nil, ping, ignore) }},
	} {
		testkit.MisuseOf("notification")(t, misuse.cause, misuse.call)
	}
	assert.Zero(t, c.Len())
}

func TestQueuedDelivery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Center
		var log []any
		q := dispatch.NewSerial("test")
		Observe(&c, ping, func(note Note[int]) { log = append(log, note.Payload) }, On(q))
		Observe(&c, nil, func(note Note[any]) { log = append(log, note.Name) }, On(q))
		removed := Observe(&c, ping, func(Note[int]) { log = append(log, "removed") }, On(q))
		o := new(object)
		weak := collector.MakeWeak(o)
		AddObserver(&c, ping, o, func(*object, Note[int]) { log = append(log, "dead") }, On(q))

		q.Sync(func() {
			Post(&c, ping, nil, 1)
			Post(&c, ping, nil, 2)
			runtime.KeepAlive(o)
			removed.Remove()
			assert.Empty(t, log)
			q.Suspend()
		})
		collector.CollectExhaustively()
		assert.Nil(t, weak.Load())
		q.Resume()
		synctest.Wait()
		assert.Equal(t, []any{1, ping, 2, ping}, log)
	})
}

func TestQueuedOneShotOutlivesItsCenter(t *testing.T) {
	c, q, calls := new(Center), dispatch.NewSerial("test"), 0
	Observe(c, ping, func(note Note[int]) { calls++; note.Token.Remove() }, On(q))
	q.Suspend()
	Post(c, ping, nil, 0)
	Post(c, ping, nil, 0)
	collector.CollectExhaustively()
	q.Resume()
	q.Sync(func() { assert.Equal(t, 1, calls) })
}

func TestOneShotsRaceWithTheirRegistration(t *testing.T) {
	var c Center
	var stop atomic.Bool
	var posters sync.WaitGroup
	for range 2 {
		posters.Go(func() {
			for ; !stop.Load(); runtime.Gosched() {
				Post(&c, ping, nil, 0)
			}
		})
	}
	for i := 1; i <= 500; i++ {
		fired := make(chan struct{})
		token := Observe(&c, ping, func(note Note[int]) {
			assert.NotEqual(t, i, note.Payload, "posted after the removal")
			if note.Token.Remove() {
				Post(&c, ping, nil, i)
				close(fired)
			}
		})
		<-fired
		assert.False(t, token.Remove())
	}
	stop.Store(true)
	posters.Wait()
	assert.Zero(t, c.Len())
}

func TestSteadyObserverHearsEveryPostDuringChurn(t *testing.T) {
	const workers, rounds = 4, 1000
	var c Center
	var heard atomic.Int64
	Observe(&c, ping, func(Note[int]) { heard.Add(1) })
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for i := range rounds {
				o := new(object)
				AddObserver(&c, ping, o, func(*object, Note[int]) {})
				AddObserver(&c, ping, o, (*object).hear, From(o))
				Post(&c, ping, o, 0)
				assert.Equal(t, 1, o.heard)
				if i%100 == 0 {
					runtime.GC()
				} else if i%2 == 0 {
					assert.Equal(t, 2, c.RemoveObserver(o, nil, nil))
				}
			}
		})
	}
	wg.Wait()
	collector.CollectExhaustively()
	assert.EqualValues(t, workers*rounds, heard.Load())
	assert.Equal(t, 1, c.Len())
}

func TestAgainstModel(t *testing.T) {
	type entry struct {
		id               int
		name             *Name[int]
		observer, sender *object
		token            Token
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		var c Center
		var model []entry
		var got []int
		objects := []*object{nil, {}, {}, {}}
		names := []*Name[int]{nil, NewName[int]("a"), NewName[int]("b")}
		if seed%2 == 1 { // make routes collide
			names[1].id.salt, names[2].id.salt = addressOf(objects[1]), addressOf(objects[1])
		}
		drop := func(del func(entry) bool) int {
			before := len(model)
			model = slices.DeleteFunc(model, del)
			return before - len(model)
		}
		for id := range 1500 {
			name, observer, sender := names[random.IntN(3)], objects[random.IntN(4)], objects[random.IntN(4)]
			switch op := random.IntN(200); {
			case op < 80:
				e := entry{id: id, name: name, observer: observer, sender: sender}
				if name == nil {
					e.token = record(&c, (*Name[any])(nil), observer, sender, id, &got)
				} else {
					e.token = record(&c, name, observer, sender, id, &got)
				}
				model = append(model, e)
			case op < 100 && len(model) > 0:
				victim := model[random.IntN(len(model))]
				require.True(t, victim.token.Remove())
				drop(func(e entry) bool { return e.id == victim.id })
			case op < 120:
				require.Equal(t, drop(func(e entry) bool {
					return observer != nil && e.observer == observer && (name == nil || e.name == name) && (sender == nil || e.sender == sender)
				}), c.RemoveObserver(observer, name, sender), "seed %d", seed)
			case op == 120:
				i := 1 + random.IntN(3)
				drop(func(e entry) bool { return e.observer == objects[i] || e.sender == objects[i] })
				objects[i] = new(object)
				collector.CollectExhaustively()
			case name != nil:
				var want []int
				for _, e := range model {
					if (e.name == nil || e.name == name) && (e.sender == nil || e.sender == sender) {
						want = append(want, e.id)
					}
				}
				got = nil
				Post(&c, name, sender, 0)
				require.Equal(t, want, got, "seed %d", seed)
			}
			require.Equal(t, len(model), c.Len(), "seed %d", seed)
		}
		runtime.KeepAlive(objects)
	}
}

func record[P any](c *Center, name *Name[P], observer, sender *object, id int, log *[]int) Token {
	if observer == nil {
		return Observe(c, name, func(Note[P]) { *log = append(*log, id) }, From(sender))
	}
	return AddObserver(c, name, observer, func(*object, Note[P]) { *log = append(*log, id) }, From(sender))
}

func TestALoggedNoteShowsItsName(t *testing.T) {
	text, err := json.Marshal(Note[int]{Name: NewName[int]("saved")})
	assert.NoError(t, err)
	assert.Contains(t, string(text), `"Name":"saved"`)
}
