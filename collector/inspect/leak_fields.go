package inspect

import (
	"fmt"
	"path"
	"reflect"
	"strings"
)

// fieldAt returns the selector and the type of what covers offset in a t, such as
// "children[2].parent". It doesn't name the insides of an arc.Slot. The type is
// nil if t is, or if offset is outside it.
func fieldAt(t reflect.Type, offset uint64) (selector string, field reflect.Type) {
	for t != nil && offset < uint64(t.Size()) {
		switch {
		case t.Kind() == reflect.Array:
			t = t.Elem()
			selector += fmt.Sprintf("[%d]", offset/uint64(t.Size()))
			offset %= uint64(t.Size())
		case t.Kind() == reflect.Struct && !isGeneric(t, "collector/arc", "Slot"):
			var last reflect.StructField
			for f := range t.Fields() {
				if uint64(f.Offset) <= offset {
					last = f
				}
			}
			selector, t, offset = selector+"."+last.Name, last.Type, offset-uint64(last.Offset)
		default:
			return strings.TrimPrefix(selector, "."), t
		}
	}
	return "", nil
}

// isGeneric reports whether t is an instance of a type in a package of this module.
func isGeneric(t reflect.Type, pkg, name string) bool {
	return strings.HasPrefix(t.Name(), name+"[") && t.PkgPath() == path.Join(modulePath, pkg)
}
