package collectortest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A recorder is a test that keeps its failures to itself.
type recorder struct {
	testing.TB
	cleanups []func()
	failures []string
}

func (r *recorder) Helper()           {}
func (r *recorder) Cleanup(fn func()) { r.cleanups = append(r.cleanups, fn) }
func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

// end runs the cleanups, and returns the failures.
func (r *recorder) end() string {
	for _, fn := range slices.Backward(r.cleanups) {
		fn()
	}
	return strings.Join(r.failures, "\n")
}

type session struct {
	user string
	next *session
}

//go:noinline
func (s *session) touch() { s.user += "" }
