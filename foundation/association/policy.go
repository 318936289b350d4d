package association

import (
	"fmt"
	"reflect"

	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/pointerfunctions"
	"github.com/nibs/nibs/internal/hold"
)

// Retain is the policy that keeps the value alive, and holds one count of it if it
// is counted. If V is a counted type or an interface, the policy owns its values.
func Retain[V any]() pointerfunctions.Functions[V] {
	if !isCounted[V]() && !isInterface[V]() {
		return pointerfunctions.Value[V]()
	}
	ifCounted := func(change func(arc.Counted)) func(V) {
		return func(value V) {
			if counted := countedIn(value); counted != nil {
				change(counted)
			}
		}
	}
	return pointerfunctions.Value[V]().WithOwnership(
		ifCounted(func(counted arc.Counted) { arc.Retain(counted) }),
		ifCounted(func(counted arc.Counted) { arc.Release(counted) }))
}

// Assign is the policy that doesn't keep the value alive: once it is gone, the
// key is unset. A plain value, such as a number, string or struct, is simply stored.
// Assign panics for a slice, map, function or channel, which can't be held weakly.
func Assign[V any]() pointerfunctions.Functions[V] {
	switch t := reflect.TypeFor[V](); t.Kind() {
	case reflect.Slice, reflect.Map, reflect.Func, reflect.Chan:
		panic(fmt.Sprintf("association.Assign: a %v can't be held weakly; use a pointer to it, or Retain", t))
	}
	if !nilable[V]() {
		return Retain[V]()
	}
	return pointerfunctions.Functions[V](hold.Weakly[V]("association.Assign"))
}

// Copy is the policy that keeps clone(value), made once by Set.
func Copy[V any](clone func(V) V) pointerfunctions.Functions[V] {
	return pointerfunctions.Value[V]().WithCopyIn(clone)
}

func isInterface[V any]() bool { return reflect.TypeFor[V]().Kind() == reflect.Interface }
func isCounted[V any]() bool   { return reflect.TypeFor[V]().Implements(reflect.TypeFor[arc.Counted]()) }
func nilable[V any]() bool     { return isInterface[V]() || reflect.TypeFor[V]().Kind() == reflect.Pointer }

// countedIn returns value if it is a counted object, or else nil.
func countedIn(value any) arc.Counted {
	counted, _ := value.(arc.Counted)
	return counted
}
