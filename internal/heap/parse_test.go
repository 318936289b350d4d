package heap

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A fakeDump is a dump of a 64-bit little-endian process, written by hand.
type fakeDump []byte

func newFakeDump() *fakeDump {
	d := fakeDump(magic)
	return d.numbers(tagParameters, 0, 8, 0, 0).text("amd64").text("go").numbers(1)
}

func (d *fakeDump) numbers(values ...uint64) *fakeDump {
	for _, v := range values {
		*d = binary.AppendUvarint(*d, v)
	}
	return d
}

func (d *fakeDump) text(s string) *fakeDump {
	*d = append(*d.numbers(uint64(len(s))), s...)
	return d
}

func (d *fakeDump) words(words []uint64) *fakeDump {
	contents, _ := binary.Append(nil, binary.LittleEndian, words)
	return d.text(string(contents))
}

// pointers writes words that are all pointer fields.
func (d *fakeDump) pointers(words []uint64) *fakeDump {
	d.words(words)
	for i := range words {
		d.numbers(1, uint64(8*i))
	}
	return d.numbers(0)
}

func (d *fakeDump) object(address uint64, words ...uint64) *fakeDump {
	return d.numbers(tagObject, address).pointers(words)
}

func (d *fakeDump) globals(words ...uint64) *fakeDump {
	return d.numbers(tagData, 0x100).pointers(words)
}

func (d *fakeDump) goroutine(id uint64) *fakeDump {
	return d.numbers(tagGoroutine, 0, 0, id, 0, 0, 0, 0, 0).text("select").numbers(0, 0, 0, 0)
}

// frame uses the size of the function's arguments as its entry.
func (d *fakeDump) frame(name string, arguments, bottom uint64, words []uint64, live ...uint64) *fakeDump {
	d.numbers(tagFrame, bottom, 0, 0).words(words).numbers(arguments, 0, 0).text(name)
	for _, offset := range live {
		d.numbers(1, offset)
	}
	return d.numbers(0)
}

func (d *fakeDump) end() []byte { return *d.numbers(tagEnd) }

func parseFake(dump []byte) (*Graph, error) {
	return parse(context.Background(), dump, func(entry uint64) uint64 { return entry })
}

func (d *fakeDump) graph(t *testing.T) *Graph {
	g, err := parseFake(d.end())
	require.NoError(t, err)
	return g
}

const a, b, c, stackAt = 0x10000, 0x10010, 0x10020, 0x90000

// chain has a point to b and b to c, and no roots.
func chain() *fakeDump { return newFakeDump().object(a, 0, b).object(b, c+8, 0).object(c, 0, 0) }

func everyRecord() []byte {
	return chain().goroutine(7).frame("f", 8, stackAt, []uint64{stackAt + 8, a}, 0).
		numbers(tagDefer, 0, 0, 0, 0, b, 0, 0, tagPanic, 0, 0, 0, c, 0, 0, tagFinalizer, a, b, 0, 0, 0).
		numbers(tagType, 1, 8).text("T").numbers(1, tagItab, 1, 1, tagThread, 1, 1, 1, tagOtherRoot).text("x").numbers(a).
		numbers(tagProfile, 1, 8, 1).text("f").text("f.go").numbers(1, 1, 0, tagSample, a, 1).globals(c).end()
}

func TestEveryTruncationIsAnError(t *testing.T) {
	dump := everyRecord()
	_, err := parseFake(dump)
	require.NoError(t, err)
	for n := range dump {
		_, err := parseFake(dump[:n])
		require.ErrorIs(t, err, errTruncated, "%d bytes", n)
	}
}

func TestBadDumps(t *testing.T) {
	_, err := parseFake([]byte("go1.99 heap dump\n"))
	assert.ErrorIs(t, err, errVersion)
	for name, d := range map[string]*fakeDump{
		"unknown record":      newFakeDump().numbers(99),
		"field outside":       newFakeDump().numbers(tagObject, a).words([]uint64{0}).numbers(1, 1, 0),
		"unknown field":       newFakeDump().numbers(tagObject, a).words([]uint64{0}).numbers(2, 0, 0),
		"falling address":     newFakeDump().object(b, 0).object(a, 0),
		"two sizes in a page": newFakeDump().object(a, 0).object(b, 0, 0),
		"wrapping object":     newFakeDump().object(1<<64-8, 0, 0),
		"early end":           newFakeDump().numbers(tagEnd),
	} {
		_, err := parseFake(d.end())
		assert.ErrorIs(t, err, errMalformed, name)
	}
}

func TestFindEndsWhereTheObjectDoes(t *testing.T) {
	g := chain().graph(t)
	for address, want := range map[uint64]Object{a: 0, b - 1: 0, b: 1, c + 15: 2} {
		o, ok := g.Find(address)
		assert.True(t, ok)
		assert.Equal(t, want, o)
	}
	for _, address := range []uint64{0, a - 1, c + 16} {
		_, ok := g.Find(address)
		assert.False(t, ok, "%#x", address)
	}
}

func TestFindInAPageWithGaps(t *testing.T) {
	g := newFakeDump().object(a, 0, 0).object(a+48, 0, 0).object(a+64, 0, 0).object(a+112, 0, 0).graph(t)
	var found []Object
	for address := uint64(a + 8); address < a+144; address += 16 {
		o, ok := g.Find(address)
		if !ok {
			o = -1
		}
		found = append(found, o)
	}
	assert.Equal(t, []Object{0, -1, -1, 1, 2, -1, -1, 3, -1}, found)
}

func TestRootsOfFrames(t *testing.T) {
	rootOfC := func(d *fakeDump) (Root, int) { p := d.graph(t).Path(2); return p.Root, len(p.Hops) }

	root, hops := rootOfC(chain().goroutine(7).frame("f", 0, stackAt, []uint64{c, a}, 8))
	assert.Equal(t, []any{Frame, uint64(7), uint64(8), false, 3}, []any{root.Kind, root.Goroutine, root.Offset, root.Guessed, hops}, "a dead slot is no shortcut")

	root, hops = rootOfC(chain().goroutine(7).frame("f", 0, stackAt, []uint64{a}))
	assert.Equal(t, []any{Unknown, 3}, []any{root.Kind, hops}, "a dead slot is no root")

	root, hops = rootOfC(chain().goroutine(7).frame("f", 0, stackAt, []uint64{stackAt + 8, c, a}, 0))
	assert.Equal(t, []any{Frame, true, 3}, []any{root.Kind, root.Guessed, hops}, "only the topmost holder is guessed at")

	root, _ = rootOfC(chain().goroutine(7).frame(module+"collector/inspect.ask", 0, stackAt, []uint64{stackAt + 8, a}, 0))
	assert.Equal(t, Unknown, root.Kind, "a question is not its own answer")

	root, _ = rootOfC(chain().goroutine(7).frame("runtime.asyncPreempt", 0, stackAt, []uint64{0}).frame("spin", 0, stackAt+8, []uint64{a}))
	assert.Equal(t, []any{"spin", true}, []any{root.Function, root.Guessed})

	root, _ = rootOfC(chain().goroutine(7).frame("callee", 8, stackAt, []uint64{0, 0}).frame("caller", 0, stackAt+16, []uint64{a, 0}, 0))
	assert.Equal(t, []any{"callee", uint64(16)}, []any{root.Function, root.Offset}, "an argument is the callee's")
}

func connected(g *Graph, path Path) bool {
	for i, h := range path.Hops[:len(path.Hops)-1] {
		if g.Word(h.Object, h.Offset) != path.Hops[i+1].Address+h.To {
			return false
		}
	}
	return path.Root.Object == path.Hops[0].Object
}

func TestRandomGraphsAgainstAModel(t *testing.T) {
	const n, degree = 40, 2
	for seed := range uint64(200) {
		random, d := rand.New(rand.NewPCG(seed, 0)), newFakeDump()
		var next [n][]int
		for o := range n {
			words := make([]uint64, degree)
			for i := range words {
				if to := random.IntN(n * 3 / 2); to < n {
					next[o], words[i] = append(next[o], to), uint64(a+16*to+random.IntN(16))
				}
			}
			d.object(uint64(a+16*o), words...)
		}
		distances := func(avoid int, level ...int) map[int]int {
			found := map[int]int{}
			for distance := 1; len(level) > 0; distance++ {
				var following []int
				for _, o := range level {
					if found[o] == 0 && o != avoid {
						found[o], following = distance, append(following, next[o]...)
					}
				}
				level = following
			}
			return found
		}
		g := d.globals(a, b).graph(t)
		var roots []int
		for _, r := range g.Roots() {
			roots = append(roots, int(r.Object))
		}
		fromGlobals := distances(-1, 0, 1)
		for o := range n {
			path := g.Path(Object(o))
			require.True(t, connected(g, path), "seed %d", seed)
			if top := int(path.Root.Object); fromGlobals[o] > 0 {
				require.Len(t, path.Hops, fromGlobals[o], "seed %d", seed)
			} else {
				require.Equal(t, Unknown, path.Root.Kind)
				below := distances(-1, top)
				for holder := range n {
					require.False(t, slices.Contains(next[holder], top) && below[holder] == 0, "seed %d: not topmost", seed)
				}
			}

			others := distances(o, roots...)
			objects, bytes := g.Retained(Object(o))
			require.Equal(t, []int{n - len(others), 16 * objects}, []int{objects, int(bytes)}, "seed %d", seed)

			pointers := 0
			for each := range n {
				for _, to := range next[each] {
					if to == o && each != o {
						pointers++
					}
				}
			}
			if slices.Contains(roots, o) {
				pointers++
			}
			count, paths := g.Referrers(Object(o))
			require.Equal(t, []int{pointers, pointers}, []int{count, len(slices.Collect(paths))}, "seed %d", seed)
			for path := range paths {
				require.True(t, connected(g, path), "seed %d", seed)
				if before := path.Hops[:len(path.Hops)-1]; len(before) > 0 {
					passesTarget := slices.ContainsFunc(before, func(h Hop) bool { return h.Object == Object(o) })
					require.Equal(t, others[int(before[len(before)-1].Object)] == 0, passesTarget, "seed %d", seed)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyRecord())
	f.Add(newFakeDump().numbers(tagObject, a).words(slices.Repeat([]uint64{a + 8}, 72)).numbers(1, 8, 0).end())
	f.Fuzz(func(t *testing.T, dump []byte) {
		g, err := parseFake(dump)
		if err != nil {
			return
		}
		for o := range min(Object(g.Len()), 8) {
			path := g.Path(o)
			require.Equal(t, o, path.Hops[len(path.Hops)-1].Object)
			g.Retained(o)
			count, paths := g.Referrers(o)
			require.Len(t, slices.Collect(paths), count)
		}
	})
}
