//go:build linux

package source_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

// Settings are read again whenever they are saved, even by renaming.
func ExampleNewFile() {
	dir, err := os.MkdirTemp("", "settings")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "settings")
	save := func(text string) {
		if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
			log.Fatal(err)
		}
		if err := os.Rename(path+".new", path); err != nil {
			log.Fatal(err)
		}
	}
	save("theme=plain")

	loaded := make(chan string, 1)
	settings := source.NewFile(dispatch.NewSerial("settings"), path, func(_ source.FileChanges, err error) {
		var text []byte
		if err == nil {
			text, err = os.ReadFile(path)
		}
		if err != nil {
			log.Fatal(err)
		}
		loaded <- string(text)
	})
	settings.Activate()
	defer settings.Cancel()

	save("theme=dark")
	fmt.Println(<-loaded)
	save("theme=light")
	fmt.Println(<-loaded)
	// Output:
	// theme=dark
	// theme=light
}
