package coding

// The rules of encoding/json for the keys of a map. It can't apply them for us:
// our keys need not be comparable, and pointer keys must be decoded too.

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
)

var textMarshaler = reflect.TypeFor[encoding.TextMarshaler]()

// namesMembers reports whether a K can be the name of a JSON object's member.
func namesMembers[K any]() bool {
	key := reflect.Zero(reflect.TypeFor[K]())
	return key.Kind() == reflect.String || key.CanInt() || key.CanUint() || key.Type().Implements(textMarshaler)
}

func nameOf(key reflect.Value) (string, error) {
	switch kind := key.Kind(); {
	case kind == reflect.String:
		return key.String(), nil
	case (kind == reflect.Pointer || kind == reflect.Interface) && key.IsNil():
		return "", nil
	case key.Type().Implements(textMarshaler):
		text, err := key.Interface().(encoding.TextMarshaler).MarshalText()
		return string(text), err
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), nil
	}
	return strconv.FormatUint(key.Uint(), 10), nil
}

// parseName sets the addressable key to what name stands for.
func parseName(name string, key reflect.Value) error {
	receiver := key.Addr()
	if key.Kind() == reflect.Pointer {
		key.Set(reflect.New(key.Type().Elem()))
		receiver = key
	}
	switch unmarshaler, ok := receiver.Interface().(encoding.TextUnmarshaler); {
	case ok:
		return unmarshaler.UnmarshalText([]byte(name))
	case key.Kind() == reflect.String:
		key.SetString(name)
		return nil
	case key.CanInt():
		n, err := strconv.ParseInt(name, 10, key.Type().Bits())
		key.SetInt(n)
		return err
	case key.CanUint():
		n, err := strconv.ParseUint(name, 10, key.Type().Bits())
		key.SetUint(n)
		return err
	}
	return fmt.Errorf("%v has MarshalText but can't be read back; give it UnmarshalText", key.Type())
}
