package hashtable_test

import (
	"bytes"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestAnEqualNewcomerLeavesTheOldMember(t *testing.T) {
	for _, f := range []pf.Functions[*node]{pf.Strong[*node](), pf.Weak[node]()} {
		old := newNode(1)
		set := filled(byID(f), old)
		assert.False(t, set.Insert(newNode(1)))
		assert.Same(t, old, set.Intern(newNode(1)))
		member, _ := set.Member(newNode(1))
		assert.Same(t, old, member)
		assert.True(t, set.Use(newNode(1), func(member *node) { assert.Same(t, old, member) }))
		assert.Equal(t, 1, set.Len())
	}
}

func TestAMemberDiesThoughItsEqualLives(t *testing.T) {
	set, twin := filled(byID(pf.Weak[node]()), newNode(1)), newNode(1)
	collector.CollectExhaustively()
	_, ok := set.Any()
	assert.False(t, ok)
	assert.Same(t, twin, set.Intern(twin))
}

func TestWeakMatchesByAddressAndRefusesNil(t *testing.T) {
	set, member := hashtable.Weak[node](), newNode(1)
	set.Insert(member)
	assert.False(t, set.Contains(newNode(1)))
	for _, set := range []*hashtable.Table[*node]{set, filled(byID(pf.Weak[node]()), member)} {
		_, ok := set.Member(nil)
		assert.False(t, ok || set.Contains(nil) || set.Delete(nil))
		assert.Panics(t, func() { set.Insert(nil) })
		assert.Panics(t, func() { set.Intern(nil) })
		assertMembers(t, set, member)
	}
	assert.True(t, hashtable.Strong[*node]().Insert(nil))
}

func TestMisuseNamesTheCause(t *testing.T) {
	adopting := filled(pf.Strong[int]().WithOwnership(nil, func(int) {}), 1)
	for cause, misuse := range map[string]func(){
		"size zero|zero size|zero-size": func() { hashtable.Weak[struct{}]() },
		"^hashtable: .*can't compare":   func() { hashtable.New(pf.Value[[]int]()) },
		"^hashtable: weak members":      func() { hashtable.New(pf.Weak[int]().WithCopyIn(func(p *int) *int { return p })) },
		"^hashtable: a union":           func() { adopting.Union(setOf(2)) },
		"^hashtable: a clone":           func() { adopting.Clone() },
		"zero Table":                    func() { hashtable.InternBytes(new(hashtable.Table[string]), nil) },
	} {
		func() {
			defer func() { assert.Regexp(t, cause, recover()) }()
			misuse()
		}()
	}
	assertMembers(t, adopting, 1)
}

func TestAHandlerLeavesTheSetWithItsObserver(t *testing.T) {
	handlerOf, handlers := maptable.WeakToStrong[node, *node](), hashtable.Weak[node]()
	observer := newNode(1)
	handlerOf.Store(observer, handlers.Intern(newNode(2)))
	collector.CollectExhaustively()
	require.Equal(t, 1, handlers.Len())
	runtime.KeepAlive(observer)

	collector.CollectExhaustively()
	assert.Zero(t, handlerOf.Len())
	assertMembers(t, handlers)
}

func TestInternWithCopyInLetsTheOriginalGo(t *testing.T) {
	copies := 0
	set := hashtable.New(pf.Strong[string]().WithCopyIn(func(s string) string { copies++; return strings.Clone(s) }))
	huge := strings.Repeat("ab", 1<<20)
	storage := weak.Make(unsafe.StringData(huge))
	first, second := set.Intern(huge[:4]), set.Intern(huge[2:6])

	collector.CollectExhaustively()
	assert.Nil(t, storage.Value())
	assert.Same(t, unsafe.StringData(first), unsafe.StringData(second))
	assert.Equal(t, 1, copies)
}

func TestInternBytesNeverKeepsTheBytes(t *testing.T) {
	var seen []string
	for _, f := range []pf.Functions[string]{
		pf.Strong[string](),
		pf.Strong[string]().WithCopyIn(func(s string) string { seen = append(seen, s); return s }),
		pf.Strong[string]().WithOwnership(func(s string) { seen = append(seen, s) }, func(string) {}),
		anyCase(),
	} {
		set, buffer := hashtable.New(f), []byte("word")
		first, second := hashtable.InternBytes(set, buffer), hashtable.InternBytes(set, buffer)
		clear(buffer)
		assert.Same(t, unsafe.StringData(first), unsafe.StringData(second))
		assert.Empty(t, hashtable.InternBytes(set, nil))
		assertMembers(t, set, "word", "")
	}
	assert.Equal(t, []string{"word", "", "word", ""}, seen)
}

func TestAnInternBytesHitAllocatesNothingEvenForTheBuffer(t *testing.T) {
	type symbol string
	text := strings.Repeat("long", 25)
	for _, f := range []pf.Functions[symbol]{pf.Strong[symbol](), pf.Strong[symbol]().WithCopyIn(func(s symbol) symbol { return s })} {
		set := filled(f, symbol(text))
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			var buffer [128]byte
			hashtable.InternBytes(set, buffer[:copy(buffer[:], text)])
		}))
		assert.Equal(t, 1, set.Len())
	}
}

func TestRacingInternersAgree(t *testing.T) {
	const workers, values = 4, 3000
	words, nodes := hashtable.Strong[string](), hashtable.New(byID(pf.Weak[node]()))
	var texts [workers][values]*byte
	var objects [workers][values]*node
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := range values {
				texts[w][i] = unsafe.StringData(hashtable.InternBytes(words, strconv.AppendInt(nil, int64(i), 10)))
				objects[w][i] = nodes.Intern(newNode(i))
				if dying := values + i%50; nodes.Intern(newNode(dying)).ID != dying {
					t.Error("got the member for another value")
				}
				if i%1000 == 0 {
					runtime.GC()
				}
			}
		})
	}
	group.Wait()
	for w := range workers {
		assert.True(t, texts[w] == texts[0] && objects[w] == objects[0])
	}
}

func TestUsePinsAnOwnedMember(t *testing.T) {
	var s testkit.Shares[int]
	set := filled(s.Owning(pf.Strong[int]()), 1, 1)
	set.Use(1, func(int) {
		set.Delete(1)
		assert.Equal(t, map[int]int{1: 1}, s.Held())
	})
	assert.Empty(t, s.Held())
}

func TestEngineHelpersInlineInUsersPackages(t *testing.T) {
	goTool, err := exec.LookPath("go")
	if err != nil {
		t.Skip("needs the go command")
	}
	report, err := exec.Command(goTool, "build", "-gcflags=-m", "./testdata/user").CombinedOutput()
	require.NoError(t, err, string(report))
	assert.True(t, bytes.Contains(report, []byte("inlining call to table.control.matching")))
}

func TestASetWithCapacityFillsWithoutGrowing(t *testing.T) {
	set, next := hashtable.Strong[int](hashtable.WithCapacity(60)), 0
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 30 {
			next++
			set.Insert(next)
		}
	}))
	assert.Equal(t, 60, set.Len())
	assert.PanicsWithValue(t, "hashtable.WithCapacity: -1 is negative; give 0 or more", func() { hashtable.WithCapacity(-1) })
}
