package hashtable

// Union inserts the members of other into t, by the equality of t. It copies in
// and acquires those that it adds, and panics if t owns its members but can
// neither acquire nor copy them.
func (t *Table[T]) Union(other *Table[T]) {
	if t == other {
		return
	}
	if t.policy().Adopts() {
		panic("hashtable: a union would take over members that the other set still holds; give WithOwnership an acquire function, or add WithCopyIn")
	}
	for member := range other.engine.All() {
		t.Insert(member)
	}
}

// Intersect deletes from t the members that other doesn't contain, by the
// equality of other.
func (t *Table[T]) Intersect(other *Table[T]) {
	if t != other {
		t.engine.DeleteFunc(func(member T, _ none) bool { return !other.Contains(member) })
	}
}

// Subtract deletes the members of other from t, by the equality of t.
func (t *Table[T]) Subtract(other *Table[T]) {
	switch {
	case t == other:
		t.Clear()
	case t.standsInFor(other):
		t.DeleteFunc(other.Contains)
	default:
		for member := range other.engine.All() {
			t.Delete(member)
		}
	}
}

// SubsetOf reports whether other contains every member of t, by the equality of
// other. The empty set is a subset of every set.
func (t *Table[T]) SubsetOf(other *Table[T]) bool {
	if t != other {
		for member := range t.engine.All() {
			if !other.Contains(member) {
				return false
			}
		}
	}
	return true
}

// Intersects reports whether other contains some member of t, by the equality of
// other. The empty set intersects none, not even itself.
func (t *Table[T]) Intersects(other *Table[T]) bool {
	if other.standsInFor(t) {
		t, other = other, t
	}
	for member := range t.engine.All() {
		if t == other || other.Contains(member) {
			return true
		}
	}
	return false
}

// Equal reports whether t and other have the same live members, which must match
// by the equality of both sets.
func (t *Table[T]) Equal(other *Table[T]) bool {
	return t == other || t.engine.EqualFunc(&other.engine, func(none, none) bool { return true })
}

// standsInFor reports whether walking t finds the same common members as walking
// other, and sooner.
func (t *Table[T]) standsInFor(other *Table[T]) bool {
	return t.Len() < other.Len() && t.engine.MatchesAs(&other.engine)
}
