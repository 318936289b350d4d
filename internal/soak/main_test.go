package main

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneSecond(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the soak needs descriptor sources, which Windows lacks")
	}
	s := defaults
	s.total = time.Second
	var summary strings.Builder
	require.NoError(t, soak(s, t.Output(), &summary))
	assert.Contains(t, summary.String(), "| acquire, relinquish |")
}
