package dispatch

// backOff keeps off shared memory for a microsecond or two.
func backOff() { idle(4096) }

// spinUntil waits a microsecond or two for what another processor is about to do.
func spinUntil(done func() bool) bool {
	for tries := 0; !done(); tries++ {
		if tries == 32 || processors() == 1 {
			return false
		}
		idle(128)
	}
	return true
}

func idle(rounds int) {
	for range rounds {
	}
}
