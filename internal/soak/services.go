package main

import (
	"context"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/foundation/association"
	"github.com/nibs/nibs/foundation/cache"
	"github.com/nibs/nibs/foundation/keyedlock"
	"github.com/nibs/nibs/foundation/notification"
)

var (
	costHook     = newHook("cost", 50)
	evictionHook = newHook("eviction", 50)
	observerHook = newHook("observer", 50).withoutExits()
	lockedHook   = newHook("locked section", 30)
)

func services() []scenario {
	return []scenario{
		associations("in headers", sharedNode, copies),
		associations("in a table", sharedNode, owned),
		associations("of counted owners", sharedResource, owned),
		associations("that are weak", sharedNode, weaks),
		caches(), notifications(), locks(),
	}
}

func associations[T, V any](name string, owner func(*rand.Rand) *T, values side[V]) scenario {
	key := association.NewKey[T](values.Functions)
	return scenario{name: "associations " + name, step: func(r *rand.Rand) {
		someOf(r, []func(){
			func() { key.Set(owner(r), values.pick(r)) },
			func() { key.Get(owner(r)) },
			func() { key.Delete(owner(r)) },
			func() { key.Use(owner(r), func(v V) { values.pinned(useHook, v) }) },
		}, []func(){
			func() { association.RemoveAll(owner(r)) },
			func() { association.NewKey[T](values.Functions).Set(owner(r), values.pick(r)) },
		})
	}}
}

func caches() scenario {
	const limit = 100
	c := cache.New(limit,
		cache.WithCost(func(_ int, n *node) int { costHook.strike(); return 1 + n.id%3 }),
		cache.WithReleaseHook(func(int, *node, cache.Cause) { evictionHook.strike() }))
	return scenario{
		name:  "cache",
		drain: func() { c.Shed(1) },
		left:  func() int { return c.Len() + c.Cost() },
		step: func(r *rand.Rand) {
			someOf(r, []func(){
				func() { c.Store(r.IntN(ids), sharedNode(r)) },
				func() { c.Load(r.IntN(ids)) },
				func() { _, _ = c.LoadOrCompute(r.IntN(ids), loader(r, freshNode)) },
				func() { c.Delete(r.IntN(ids)) },
			}, []func(){
				func() { c.Shed(r.Float64()) },
				func() { c.SetLimit(1 + r.IntN(limit)) },
			})
		},
	}
}

func notifications() scenario {
	var center notification.Center
	name := notification.NewName[int]("soak")
	q := dispatch.NewSerial("deliveries", dispatch.WithPanicHandler(absorb))
	hear := func(notification.Note[int]) { observerHook.strike() }
	observe := func(_ *node, note notification.Note[int]) { hear(note) }
	return scenario{name: "notification center", left: center.Len, step: func(r *rand.Rand) {
		defer q.Sync(func() {})
		defer notification.Observe(&center, name, hear).Remove()
		sender := sharedNode(r)
		notification.Observe(&center, name, hear, notification.From(sender))
		notification.AddObserver(&center, name, sharedNode(r), observe, notification.From(sender))
		notification.AddObserver(&center, name, sharedResource(r), func(_ *resource, note notification.Note[int]) { hear(note) })
		notification.AddObserver(&center, name, freshNode(r), observe, notification.On(q))
		center.RemoveObserver(sharedNode(r), nil, nil)
		notification.Post(&center, name, sender, 0)
	}}
}

func locks() scenario {
	var l keyedlock.Locks[int]
	var guarded [4]exclusion
	return scenario{name: "keyed locks", left: l.Len, step: func(r *rand.Rand) {
		key := r.IntN(len(guarded))
		section := func() {
			defer guarded[key].alone("two goroutines held one key")()
			runtime.Gosched()
			l.Do(key, lockedHook.strike)
		}
		someOf(r, []func(){
			func() { l.Do(key, section) },
			func() { l.Do(len(guarded)+r.IntN(ids), lockedHook.strike) },
			func() { impatiently(r, func(ctx context.Context) error { return l.DoContext(ctx, key, section) }) },
		}, nil)
	}}
}

// impatiently makes a call whose context may well end while it waits.
func impatiently(r *rand.Rand, call func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), soon(r))
	defer cancel()
	err := call(ctx)
	expect(err == nil || err == ctx.Err(), "a wait failed with an error that is not its context's")
}

func soon(r *rand.Rand) time.Duration { return time.Duration(r.IntN(500)) * time.Microsecond }
