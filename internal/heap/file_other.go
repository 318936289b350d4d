//go:build !unix && !windows

package heap

import (
	"errors"
	"os"
)

func createPrivate() (*os.File, error) { return nil, errors.ErrUnsupported }

func load(*os.File, int) (dump []byte, release func(), err error) {
	return nil, nil, errors.ErrUnsupported
}
