package collector

// SwapIf lets a test act between the comparison and the commit.
func (v *WeakVar[T]) SwapIf(value T, wanted func(held T) bool) (held T, swapped bool) {
	return v.swapIf(value, wanted)
}
