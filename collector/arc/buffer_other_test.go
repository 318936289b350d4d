//go:build !unix && !windows

package arc_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector/arc"
)

func TestBufferIsUnsupported(t *testing.T) {
	b, err := arc.NewBuffer(1)
	assert.Nil(t, b)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}
