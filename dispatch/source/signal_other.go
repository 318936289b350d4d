//go:build !unix && !windows

package source

import "os"

func catchable(os.Signal) bool { return false }
