package arc_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector/arc"
)

type bridgeObject struct {
	arc.Object
	deallocs atomic.Int32
}

func (o *bridgeObject) Dealloc() { o.deallocs.Add(1) }

func bridgePanic(fn func()) (panicked any) {
	defer func() { panicked = recover() }()
	fn()
	return nil
}

func bridgeError(_ *bridgeObject, err error) error { return err }

func ExampleRetainedHandle() {
	request := arc.Adopt("request", func(name string) { fmt.Println(name, "freed") })
	context := arc.RetainedHandle(request) // for C to keep
	arc.Release(request)

	// Later, in the callback:
	if request, err := arc.TakeHandle[arc.Adopted[string]](context); err == nil {
		fmt.Println(request.Value(), "done")
		arc.Release(request)
	}
	_, err := arc.TakeHandle[arc.Adopted[string]](context)
	fmt.Println("stale:", errors.Is(err, arc.ErrStaleHandle))
	// Output:
	// request done
	// request freed
	// stale: true
}

func ExampleUnretainedHandle() {
	window := arc.Adopt("window", func(name string) { fmt.Println(name, "freed") })
	context := arc.UnretainedHandle(window)
	callback := func() {
		window, err := arc.FromHandle[arc.Adopted[string]](context)
		if err != nil {
			fmt.Println("too late")
			return
		}
		defer arc.Release(window)
		fmt.Println("redraw", window.Value())
	}
	callback()
	arc.Release(window)
	callback()
	// Output:
	// redraw window
	// window freed
	// too late
}

func TestBridgeReportsBadHandlesAndConsumesNothing(t *testing.T) {
	p := arc.New[bridgeObject]()
	retained, unretained := arc.RetainedHandle(p), arc.UnretainedHandle(p)
	for _, get := range []func(arc.Handle) (*arc.Buffer, error){arc.FromHandle[arc.Buffer], arc.TakeHandle[arc.Buffer]} {
		for h, want := range map[arc.Handle]error{
			0: arc.ErrZeroHandle, ^arc.Handle(0): arc.ErrStaleHandle, retained: arc.ErrHandleType, unretained: arc.ErrHandleType,
		} {
			got, err := get(h)
			assert.Nil(t, got)
			assert.ErrorIs(t, err, want)
		}
		_, err := get(retained)
		assert.ErrorContains(t, err, "*arc_test.bridgeObject, not a *arc.Buffer")
	}
	assert.ErrorIs(t, bridgeError(arc.TakeHandle[bridgeObject](unretained)), arc.ErrUnretainedHandle)
	assert.Equal(t, 2, arc.Count(p))
	require.NoError(t, bridgeError(arc.TakeHandle[bridgeObject](retained)))
	arc.Release(p)
	arc.Release(p)
}

func TestBridgeOfNilAndOfTheDead(t *testing.T) {
	var p *bridgeObject
	assert.Zero(t, arc.RetainedHandle(p))
	assert.Zero(t, arc.UnretainedHandle(p))

	p = arc.New[bridgeObject]()
	h := arc.RetainedHandle(p)
	arc.Release(p)
	arc.Release(p) // the handle's count
	assert.ErrorIs(t, bridgeError(arc.FromHandle[bridgeObject](h)), arc.ErrStaleHandle)
	assert.ErrorIs(t, bridgeError(arc.TakeHandle[bridgeObject](h)), arc.ErrStaleHandle)
	assert.Contains(t, bridgePanic(func() { arc.RetainedHandle(p) }), "after its last release")
	assert.Contains(t, bridgePanic(func() { arc.UnretainedHandle(p) }), "after its last release")
}

func TestBridgeRaces(t *testing.T) {
	for range 2000 {
		p := arc.New[bridgeObject]()
		retained := arc.RetainedHandle(p)
		var unretained [3]arc.Handle
		var takers atomic.Int32
		var wg sync.WaitGroup
		for i := range unretained {
			arc.Retain(p)
			wg.Go(func() {
				unretained[i] = arc.UnretainedHandle(p)
				arc.Release(p)
				if taken, err := arc.TakeHandle[bridgeObject](retained); err == nil {
					takers.Add(1)
					arc.Release(taken)
				}
				if live, err := arc.FromHandle[bridgeObject](unretained[i]); err == nil {
					assert.Zero(t, live.deallocs.Load())
					arc.Release(live)
				}
			})
		}
		arc.Release(p)
		wg.Wait()
		require.EqualValues(t, 1, takers.Load())
		require.EqualValues(t, 1, p.deallocs.Load())
		require.Equal(t, [3]arc.Handle{unretained[0], unretained[0], unretained[0]}, unretained)
	}
}

func TestBridgeAgreesWithAModel(t *testing.T) {
	type issued struct {
		handle          arc.Handle
		object          *bridgeObject
		retained, taken bool
	}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		counts := map[*bridgeObject]int{}
		var owned []*bridgeObject
		var handles []*issued
		for range 300 {
			switch op := random.IntN(6); {
			case op == 0 || len(owned) == 0:
				p := arc.New[bridgeObject]()
				owned, counts[p] = append(owned, p), 1
			case op == 1:
				p := owned[len(owned)-1]
				owned = owned[:len(owned)-1]
				arc.Release(p)
				counts[p]--
			case op == 2:
				p := owned[random.IntN(len(owned))]
				handles = append(handles, &issued{handle: arc.RetainedHandle(p), object: p, retained: true})
				counts[p]++
			case op == 3 || len(handles) == 0:
				p := owned[len(owned)-1]
				handles = append(handles, &issued{handle: arc.UnretainedHandle(p), object: p})
			default:
				h := handles[random.IntN(len(handles))]
				get, take := arc.FromHandle[bridgeObject], op == 4 && h.retained
				if take {
					get = arc.TakeHandle[bridgeObject]
				}
				p, err := get(h.handle)
				if h.taken || counts[h.object] == 0 {
					require.ErrorIs(t, err, arc.ErrStaleHandle, "seed %d", seed)
					continue
				}
				require.Same(t, h.object, p, "seed %d", seed)
				arc.Release(p)
				if h.taken = take; take {
					counts[p]--
				}
			}
		}
		for p, count := range counts {
			require.Equal(t, count, arc.Count(p), "seed %d", seed)
		}
	}
}

func TestUntakenHandlesAreListedUntilTaken(t *testing.T) {
	x := newThing(1, nil)
	defer arc.Release(x)
	retained, unretained := arc.RetainedHandle(x), arc.UnretainedHandle(x)
	untaken := maps.Collect(arc.UntakenHandles())
	assert.Same(t, x, untaken[retained])
	assert.NotContains(t, untaken, unretained)

	_, err := arc.TakeHandle[thing](retained)
	require.NoError(t, err)
	arc.Release(x)
	assert.NotContains(t, maps.Collect(arc.UntakenHandles()), retained)
}
