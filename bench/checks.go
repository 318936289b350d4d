package main

// These keep a broken contender from winning, and the compiler from dropping its work.

import "fmt"

func expect(what string, got, want int) {
	if got != want {
		panic(fmt.Sprintf("bench: %d %s, want %d", got, what, want))
	}
}

func must(right bool) {
	if !right {
		panic("bench: a contender gave a wrong answer")
	}
}
