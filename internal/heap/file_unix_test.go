//go:build unix

package heap

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFileHasNoNameByTheTimeItHasContents(t *testing.T) {
	interceptDump(t, func(f *os.File, real func(*os.File)) {
		assert.NoFileExists(t, f.Name())
		info, err := f.Stat()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077)
		real(f)
	})
	require.NoError(t, With(t.Context(), func(*Graph) error { return nil }))
}

func TestMissingTemporaryDirectory(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	assert.ErrorIs(t, With(t.Context(), unasked), os.ErrNotExist)
}
