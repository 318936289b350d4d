package main

// The objects that rows work on, and the orders in which they use them.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/nibs/nibs/collector"
)

// An object takes 32 bytes on a 64-bit machine and, like most objects, has a pointer in it.
type object struct {
	_  *object
	id int
	_  [2]int
}

// A node is an object with the header that an ephemeron table needs.
type node struct {
	collector.Object
	id int
	_  [2]int
}

type point struct{ x, y, z int64 }

// A tagged can't be hashed as its own bytes.
type tagged struct {
	name string
	tag  uint8
}

type bigValue [32]int64

func newObject(i int) *object { return &object{id: i} }
func newNode(i int) *node     { return &node{id: i} }
func newInt(i int) int        { return i }
func newString(i int) string  { return "identifier" + strconv.Itoa(i) }
func newBytes(i int) []byte   { return []byte(newString(i)) }
func newPath(i int) string {
	return "/srv/assets/" + strconv.Itoa(i%97) + "/images/thumbnails/" + newString(i) + ".png"
}
func newTagged(i int) tagged     { return tagged{newString(i / 4), uint8(i % 4)} }
func newPoint(i int) point       { return point{int64(i % 100), int64(i / 100), 1} }
func newBigValue(i int) bigValue { return bigValue{int64(i)} }

type absent = struct{}

func newAbsent(int) absent { return absent{} }

type weakDelegate struct{ object }

func newDelegate(int) fmt.Stringer { return new(weakDelegate) }

func (*weakDelegate) String() string { return "delegate" }

func generate[T any](n int, element func(i int) T) []T {
	elements := make([]T, n)
	for i := range elements {
		elements[i] = element(i)
	}
	return elements
}

// shuffle gives every slice of one length the same order, so that all
// contenders get the same input and keys stay beside their values.
func shuffle[T any](s []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

// randomOrder repeats the elements until they fill a step, and shuffles them.
func randomOrder[T any](elements []T) []T {
	order := slices.Repeat(elements, (stepOps+len(elements)-1)/len(elements))
	shuffle(order)
	return order
}

// scattered returns the i-th of a series of durations below span, in no order.
func scattered(i int, span time.Duration) time.Duration {
	return time.Duration(uint64(i) * 0x9e3779b97f4a7c15 >> 1 % uint64(span))
}

func distantDelay(i int) time.Duration { return time.Hour + scattered(i, time.Hour) }
