// Package user imports maptable and nothing below it, as users' packages do.
package user

import "github.com/nibs/nibs/foundation/maptable"

var Table = maptable.WeakToStrong[[2]*int, float64]()

func Sum() (sum float64) {
	for _, v := range Table.All() {
		sum += v
	}
	return sum
}
