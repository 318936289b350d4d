//go:build !linux

package source

import "errors"

func (k *processKind) start() error { return k.failure(errors.ErrUnsupported) }
