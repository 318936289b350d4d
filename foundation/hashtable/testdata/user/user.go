// Package user imports hashtable and nothing below it, as users' packages do.
package user

import "github.com/nibs/nibs/foundation/hashtable"

var Set = hashtable.Weak[[2]*int]()
