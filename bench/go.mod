module github.com/nibs/nibs/bench

go 1.26.0

require (
	github.com/puzpuzpuz/xsync/v4 v4.6.0
	github.com/nibs/nibs v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/petermattis/goid v0.0.0-20261109124353-7cfa343ad0ab // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)

replace github.com/nibs/nibs => ../
