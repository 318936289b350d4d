// Package repo has only tests, of the repository itself: that the docs match the
// code, and that packages keep to their layers.
//
// They read files and run no tool, so they see the code of every platform at once.
// They also pass in a module zip, which lacks bench.
package repo
