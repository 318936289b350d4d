package source

import (
	"os"
	"syscall"
)

func catchable(sig os.Signal) bool { return sig == os.Interrupt || sig == syscall.SIGTERM }
