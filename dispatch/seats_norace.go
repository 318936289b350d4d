//go:build !race

package dispatch

func (q *Queue) announceRise() {}
func (q *Queue) observeRises() {}
