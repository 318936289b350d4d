package notification

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
)

func TestHandlerIsLetGo(t *testing.T) {
	for cause, end := range map[string]func(parties []*object, token Token){
		"observer dies": func(parties []*object, _ Token) { parties[0] = nil },
		"sender dies":   func(parties []*object, _ Token) { parties[1] = nil },
		"removed":       func(_ []*object, token Token) { token.Remove() },
	} {
		var c Center
		Observe(&c, ping, func(Note[int]) {}) // keeps the lists from being compacted
		parties, captured := []*object{{}, {}}, new(object)
		weak := collector.MakeWeak(captured)
		token := AddObserver(&c, ping, parties[0], func(*object, Note[int]) { captured.heard++ }, From(parties[1]))
		collector.CollectExhaustively()
		require.NotNil(t, weak.Load(), cause)
		end(parties, token)
		collector.CollectExhaustively()
		assert.Nil(t, weak.Load(), cause)
		assert.Equal(t, 1, c.Len(), cause)
		assert.False(t, token.Remove(), cause)
		runtime.KeepAlive(parties)
	}
}

func TestFunctionOutlivesItsToken(t *testing.T) {
	var c Center
	o := new(object)
	Observe(&c, ping, o.hear)
	collector.CollectExhaustively()
	Post(&c, ping, nil, 0)
	assert.Equal(t, 1, o.heard)
}

func TestDroppedCenterIsCollected(t *testing.T) {
	c, o := new(Center), new(object)
	weak := collector.MakeWeak(c)
	token := AddObserver(c, ping, o, func(*object, Note[int]) { Post(c, pong, nil, 0) }, From(o))
	o.link = token
	collector.CollectExhaustively()
	assert.Nil(t, weak.Load())
	assert.False(t, token.Remove())
	runtime.KeepAlive(o)
}

func observeEach(c *Center, n int) (observer *object, senders []*object) {
	observer = new(object)
	for i := range n {
		senders = append(senders, new(object))
		AddObserver(c, ping, observer, (*object).hear, From(senders[i]))
	}
	return observer, senders
}

func TestOrdinaryCyclesSweepOldAndYoung(t *testing.T) {
	var c Center
	observer, senders := observeEach(&c, 5000)
	collector.CollectExhaustively() // makes them old
	senders[0], senders[2500], senders[4999] = nil, nil, nil
	observeEach(&c, 100)
	for start := collector.ReadStats().Passes; c.Len() > 4997; runtime.GC() {
		require.Less(t, collector.ReadStats().Passes-start, uint64(16))
	}
	assert.Equal(t, 4997, c.Len())
	runtime.KeepAlive(observer)
	runtime.KeepAlive(senders)
}

func TestManySendersCostLittleAndLeaveNothing(t *testing.T) {
	const n = 5000
	var c Center
	observer, senders := observeEach(&c, n)
	g := c.registry.Load()
	var listeners audience
	g.gather(&listeners, &ping.id, senders[0])
	assert.Len(t, listeners.nextRun(), 1)
	assert.Empty(t, listeners.nextRun())

	copied := 0
	for _, sender := range senders[:n-10] {
		before := &g.all.load()[0]
		require.Equal(t, 1, c.RemoveObserver(observer, nil, sender))
		if after := g.all.load(); &after[0] != before {
			copied += len(after)
		}
	}
	assert.LessOrEqual(t, copied, n)
	assert.LessOrEqual(t, cap(g.all.load()), 20)
	runtime.KeepAlive(senders)

	collector.CollectExhaustively()
	assert.Nil(t, g.all.load())
	assert.Zero(t, g.routes.lists.Len())
	assert.Zero(t, g.observers.lists.Len())
}

func TestRemovalByNameLooksOnlyAtThatName(t *testing.T) {
	var c Center
	observer, senders := observeEach(&c, 100)
	other := NewName[int]("other")
	AddObserver(&c, other, observer, func(*object, Note[int]) {})
	g := c.registry.Load()
	assert.Len(t, g.candidates(observer, &other.id, nil), 1)
	assert.Len(t, g.candidates(observer, &ping.id, senders[0]), 1)
	assert.Equal(t, 1, c.RemoveObserver(observer, other, nil))
	runtime.KeepAlive(senders)
}
