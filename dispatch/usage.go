package dispatch

import "time"

// A usage is a reading of the system's clock, which a synctest bubble doesn't fake,
// and of the CPU time of the process.
type usage struct{ real, cpu time.Duration }

// shareSince returns how much of one CPU the process has had, up to all of it.
func (u usage) shareSince(before usage) float64 {
	const lag = 4 * time.Millisecond // of the kernel's accounts
	had, passed := max(u.cpu-before.cpu, 0), u.real-before.real
	if had+lag >= passed {
		return 1
	}
	return float64(had) / float64(passed)
}
