//go:build !unix && !windows

package arc

import "errors"

func mapPages(int) ([]byte, error) { return nil, errors.ErrUnsupported }
func forbidPages([]byte) error     { return errors.ErrUnsupported }
func unmapPages([]byte) error      { return errors.ErrUnsupported }
