package inspect_test

import (
	"expvar"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/inspect"
	"github.com/nibs/nibs/foundation/maptable"
)

func ExampleCollections() {
	type avatar struct{ Pixels []byte }
	avatars := maptable.StrongToWeak[string, avatar]()
	shown := new(avatar)
	avatars.Store("shown", shown)
	avatars.Store("hidden", new(avatar))
	collector.CollectExhaustively()

	for _, c := range inspect.Collections().Collections {
		if strings.HasSuffix(c.Function, "ExampleCollections") {
			fmt.Printf("%s: %d left, %d died\n", c.Elements, c.Len, c.Deaths)
		}
	}
	runtime.KeepAlive(avatars)
	runtime.KeepAlive(shown)
	// Output: strong string to weak *inspect_test.avatar: 1 left, 1 died
}

func ExampleCollections_expvar() {
	expvar.Publish("collections", expvar.Func(func() any { return inspect.Collections() }))
}

func ExampleCensus_WriteProfile() {
	// Read it with: go tool pprof -sample_index=deaths -top collections.pprof
	file, err := os.Create("collections.pprof")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	if err := inspect.Collections().WriteProfile(file); err != nil {
		log.Fatal(err)
	}
}
