package hashtable_test

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"strings"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

func ExampleWeak() {
	type window struct{ title string }
	open := hashtable.Weak[window]()
	editor := &window{"editor"}
	open.Insert(editor)
	open.Insert(&window{"splash screen"})

	collector.CollectExhaustively()
	for w := range open.All() {
		fmt.Println(w.title)
	}
	runtime.KeepAlive(editor)
	// Output: editor
}

// A canonicalizing table keeps one object for each value in use, so equal values
// share memory and compare by address.
func Example_canonicalizingTable() {
	type font struct {
		family string
		points int
	}
	fonts := hashtable.New(pointerfunctions.Weak[font]().WithEquality(
		func(seed maphash.Seed, f *font) uint64 { return maphash.Comparable(seed, *f) },
		func(a, b *font) bool { return *a == *b },
	))

	body := fonts.Intern(&font{"Garamond", 11})
	fmt.Println(fonts.Intern(&font{"Garamond", 11}) == body)
	fmt.Println(fonts.Intern(&font{"Garamond", 24}) == body)

	collector.CollectExhaustively()
	fmt.Println(fonts.Len(), "in use:", *body)
	// Output:
	// true
	// false
	// 1 in use: {Garamond 11}
}

// In a weak set whose members all equal each other, Intern keeps a singleton that
// lives only while it is in use. Goroutines that race to make it get the same one.
func Example_singleton() {
	type dictionary struct{ words []string }
	current := hashtable.New(pointerfunctions.Weak[dictionary]().WithEquality(
		func(maphash.Seed, *dictionary) uint64 { return 0 },
		func(_, _ *dictionary) bool { return true },
	))
	shared := func() *dictionary {
		if d, ok := current.Any(); ok {
			return d
		}
		fmt.Println("loading")
		return current.Intern(&dictionary{words: []string{"nib", "quill"}})
	}

	first := shared()
	collector.CollectExhaustively()
	fmt.Println(shared() == first)

	collector.CollectExhaustively() // nobody uses it now
	fmt.Println(shared().words)
	// Output:
	// loading
	// true
	// loading
	// [nib quill]
}

func ExampleInternBytes() {
	words := hashtable.Strong[string]()
	var buffer []byte
	for word := range strings.FieldsSeq("to be or not to be") {
		buffer = append(buffer[:0], word...)
		hashtable.InternBytes(words, buffer)
	}
	fmt.Println(words)
	// Output: hashtable[be not or to]
}

func ExampleTable_Intersect() {
	primes, odd := hashtable.Strong[int](), hashtable.Strong[int]()
	primes.InsertAll(slices.Values([]int{2, 3, 5, 7, 11}))
	odd.InsertAll(slices.Values([]int{1, 3, 5, 7, 9, 11}))

	both := primes.Clone()
	both.Intersect(odd)
	primes.Subtract(odd)
	fmt.Println(both, both.SubsetOf(odd), primes)
	// Output: hashtable[3 5 7 11] true hashtable[2]
}

func ExampleTable_UnmarshalJSON() {
	post := struct{ Tags *hashtable.Table[string] }{Tags: hashtable.Strong[string]()}
	if err := json.Unmarshal([]byte(`{"Tags": ["go", "cocoa", "go"]}`), &post); err != nil {
		fmt.Println(err)
	}
	text, _ := json.Marshal(post)
	fmt.Println(string(text))
	// Output: {"Tags":["cocoa","go"]}
}

func ExampleTable_DecodeJSON() {
	type user struct{ Name string }
	online := hashtable.Weak[user]()
	users, err := online.DecodeJSON([]byte(`[{"Name": "ada"}, {"Name": "bo"}]`))
	if err != nil {
		fmt.Println(err)
	}

	users[0] = nil
	collector.CollectExhaustively()
	text, _ := json.Marshal(online)
	fmt.Println(string(text))
	runtime.KeepAlive(users)
	// Output: [{"Name":"bo"}]
}
