//go:build !cgo

package main

import "log"

func main() { log.Fatal("cgobridge needs cgo: install a C compiler and set CGO_ENABLED=1") }
