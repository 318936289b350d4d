//go:build amd64

package pointerarray_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// The loop in iterate is near the compiler's limit. Beyond that, each element
// costs several calls.
func TestLoopsInline(t *testing.T) {
	goTool, err := exec.LookPath("go")
	if err != nil {
		t.Skip("needs the go command")
	}
	report, err := exec.Command(goTool, "build", "-gcflags=-m", ".").CombinedOutput()
	require.NoError(t, err, string(report))
	require.True(t, regexp.MustCompile(`can inline \S*\.iterate\.func1\n`).Match(report), "see go build -gcflags=-m=2")
}
