//go:build !(linux || darwin || dragonfly || freebsd || netbsd || openbsd)

package source

import "errors"

func (*descriptorKind) startWatching() error { return errors.ErrUnsupported }
