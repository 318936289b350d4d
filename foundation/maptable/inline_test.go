package maptable_test

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The blank instantiations in this package and in the engine look idle, but
// without them users' lookups call a dozen helpers that should be inlined.
func TestEngineHelpersInlineInUsersPackages(t *testing.T) {
	goTool, err := exec.LookPath("go")
	if err != nil {
		t.Skip("needs the go command")
	}
	report, err := exec.Command(goTool, "build", "-gcflags=-m", "./testdata/user").CombinedOutput()
	require.NoError(t, err, string(report))
	for _, helper := range []string{"table.(*directory).segmentOf", "table.control.matching", "header.At"} {
		require.True(t, strings.Contains(string(report), "inlining call to "+helper), "%s is not inlined", helper)
	}
	if runtime.GOARCH == "amd64" { // the inliner's budget goes less far where atomics are calls
		require.True(t, strings.Contains(string(report), "inlining call to Sum-range1"), "All has outgrown the inliner's budget")
	}
}
