//go:build !unix

package dispatch

// processUsage stands still, which reads as a whole CPU.
func processUsage() usage { return usage{} }
