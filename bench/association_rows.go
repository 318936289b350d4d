package main

import "github.com/nibs/nibs/foundation/association"

// An associationKey does the loops that the hit and insert workloads need.
type associationKey[T, V any] struct {
	table[*T, V]
	key *association.Key[T, V]
}

func associations[T, V any]() impl[*T, V] {
	return impl[*T, V]{"nibs", ours, func() table[*T, V] { return associationKey[T, V]{key: association.NewKey[T, V]()} }}
}

func (a associationKey[T, V]) loadEach(owners []*T) (hits int, last V) {
	for _, owner := range owners {
		if value, ok := a.key.Get(owner); ok {
			hits, last = hits+1, value
		}
	}
	return hits, last
}

func (a associationKey[T, V]) storeEach(owners []*T, values []V) {
	for i, owner := range owners {
		a.key.Set(owner, values[i])
	}
}

func init() {
	headed := family[*node, int]{newNode, newInt, []impl[*node, int]{
		associations[node, int](),
		{"builtin", usual, newBuiltinMap[*node, int]},
	}}
	plain := family[*object, *object]{newObject, newObject, []impl[*object, *object]{
		associations[object, *object](),
		{"mutex", usual, newMutexWeakKeys[*object]},
		{"expert", expert, newExpertWeakKeys[*object]},
	}}
	timed := func(name string, contenders []contender, want target) row {
		return row{name: name, sizes: []int{1e3, 1e6}, unit: wallTime, contenders: contenders, targets: []target{want}}
	}
	defaultRows = append(defaultRows, timed("association-header-hit", headed.doing(hit), timesBest(2)))
	widerRows = append(widerRows,
		timed("association-plain-hit", plain.doing(hit), timesBest(1)),
		timed("association-plain-set", plain.doing(insert), timesBest(1)),
	)
}
