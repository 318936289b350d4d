package coding

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
)

// IsNull reports whether data is the JSON null, for which an Unmarshaler by
// convention does nothing.
func IsNull(data []byte) bool { return string(bytes.Trim(data, " \t\r\n")) == "null" }

// UnmarshalList returns the elements of a JSON array.
func UnmarshalList[T any](name string, data []byte) ([]T, error) {
	var elements []T
	if err := json.Unmarshal(data, &elements); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return elements, nil
}

// UnmarshalMap returns the entries that [MarshalMap] wrote, in their order and
// with any repeats.
func UnmarshalMap[K, V any](name string, data []byte) (keys []K, values []V, err error) {
	if namesMembers[K]() {
		keys, values, err = unmarshalObject[K, V](data)
	} else {
		keys, values, err = unmarshalPairs[K, V](data)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return keys, values, nil
}

func unmarshalObject[K, V any](data []byte) (keys []K, values []V, err error) {
	if !json.Valid(data) {
		return nil, nil, json.Unmarshal(data, new(any)) // for its account of the fault
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil, nil, fmt.Errorf("keys of type %v need a JSON object, not %.20s", reflect.TypeFor[K](), data)
	}
	for i := 0; decoder.More(); i++ {
		token, err := decoder.Token()
		if err != nil {
			return nil, nil, err
		}
		keys, values = append(keys, *new(K)), append(values, *new(V))
		if err := parseName(token.(string), reflect.ValueOf(&keys[i]).Elem()); err != nil {
			return nil, nil, fmt.Errorf("key %q: %w", token, err)
		}
		if err := decoder.Decode(&values[i]); err != nil {
			return nil, nil, fmt.Errorf("value for %q: %w", token, err)
		}
	}
	return keys, values, nil
}

func unmarshalPairs[K, V any](data []byte) (keys []K, values []V, err error) {
	var raw [][]json.RawMessage
	if err := json.Unmarshal(data, &raw); err != nil {
		return nil, nil, fmt.Errorf("keys of type %v need a JSON array of [key, value]: %w", reflect.TypeFor[K](), err)
	}
	keys, values = make([]K, len(raw)), make([]V, len(raw))
	for i, pair := range raw {
		if len(pair) != 2 {
			return nil, nil, fmt.Errorf("entry %d has length %d; write it as [key, value]", i, len(pair))
		}
		if err := json.Unmarshal(pair[0], &keys[i]); err != nil {
			return nil, nil, fmt.Errorf("key %d: %w", i, err)
		}
		if err := json.Unmarshal(pair[1], &values[i]); err != nil {
			return nil, nil, fmt.Errorf("value %d: %w", i, err)
		}
	}
	return keys, values, nil
}
