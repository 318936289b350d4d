module github.com/nibs/nibs/bench

go 1.26.0

require (
	github.com/Arceliar/phony v0.0.0-20220903101357-530938a4b13d
	github.com/alitto/pond/v2 v2.7.1
	github.com/panjf2000/ants/v2 v2.12.1
	github.com/puzpuzpuz/xsync/v4 v4.6.0
	github.com/nibs/nibs v0.0.0
	github.com/sourcegraph/conc v0.3.0
	github.com/stretchr/testify v1.12.1
	golang.org/x/sync v0.25.0
)

require (
	github.com/fsnotify/fsnotify v1.10.1 // indirect
	github.com/google/pprof v0.0.0-20261118010117-084b33a85f63 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

require (
	github.com/maypok86/otter/v2 v2.4.0
	github.com/petermattis/goid v0.0.0-20261109124353-7cfa343ad0ab // indirect
	go.uber.org/atomic v1.7.0 // indirect
	go.uber.org/multierr v1.9.0 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)

replace github.com/nibs/nibs => ../
