package hashtable

import "fmt"

// An Option adjusts a new [Table].
type Option struct {
	capacity int
}

// WithCapacity makes room for about n members at once. The set still shrinks as
// members go.
func WithCapacity(n int) Option {
	if n < 0 {
		panic(fmt.Sprintf("hashtable.WithCapacity: %d is negative; give 0 or more", n))
	}
	return Option{capacity: n}
}
