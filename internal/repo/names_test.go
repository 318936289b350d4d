package repo

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// An api has what the library declares, as "pkg.Name" and "pkg.Type.Member".
type api struct {
	declared map[string]bool
	embedded map[string][]string // by "pkg.Type", in the same form
	// scopes maps each package's name to itself, and each public type's name to the
	// "pkg.Type" of every package that has one.
	scopes map[string][]string
}

func readAPI(t *testing.T) api {
	a := api{map[string]bool{}, map[string][]string{}, map[string][]string{}}
	for name, file := range sources(t) {
		pkg := file.Name.Name
		if pkg == "main" {
			continue
		}
		a.scopes[pkg] = []string{pkg}
		ast.Inspect(file, func(node ast.Node) (descend bool) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				scope := pkg
				if node.Recv != nil {
					scope = typeName(pkg, node.Recv.List[0].Type)
				}
				a.declare(scope, node.Name)
			case *ast.ValueSpec:
				a.declare(pkg, node.Names...)
			case *ast.TypeSpec:
				a.declareType(pkg, node)
				if node.Name.IsExported() && !isInternal(name) {
					a.scopes[node.Name.Name] = append(a.scopes[node.Name.Name], typeName(pkg, node.Name))
				}
			default:
				return true
			}
			return false
		})
	}
	return a
}

func (a api) declare(scope string, names ...*ast.Ident) {
	for _, name := range names {
		a.declared[scope+"."+name.Name] = true
	}
}

func (a api) declareType(pkg string, spec *ast.TypeSpec) {
	a.declare(pkg, spec.Name)
	var members []*ast.Field
	switch t := spec.Type.(type) {
	case *ast.StructType:
		members = t.Fields.List
	case *ast.InterfaceType:
		members = t.Methods.List
	}
	name := typeName(pkg, spec.Name)
	for _, member := range members {
		a.declare(name, member.Names...)
		if member.Names == nil {
			a.embedded[name] = append(a.embedded[name], typeName(pkg, member.Type))
		}
	}
}

// typeName returns "pkg.Type" for a receiver or an embedded field.
func typeName(pkg string, expr ast.Expr) string {
	for node := range ast.Preorder(expr) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			return node.X.(*ast.Ident).Name + "." + node.Sel.Name
		case *ast.Ident:
			return pkg + "." + node.Name
		}
	}
	return ""
}

func (a api) has(scope, name string) bool {
	return a.declared[scope+"."+name] || slices.ContainsFunc(a.embedded[scope], func(inner string) bool { return a.has(inner, name) })
}

var dottedName = regexp.MustCompile(`(?:^|[^\w.])(\w+)((?:\.[A-Z]\w*)+)`)

// missing returns the names in code that begin with one of our packages or public
// types, and don't exist.
func (a api) missing(code string) (names []string) {
	for _, match := range dottedName.FindAllStringSubmatch(code, -1) {
		scopes, ours := a.scopes[match[1]]
		last := strings.LastIndex(match[2], ".")
		if ours && !slices.ContainsFunc(scopes, func(scope string) bool { return a.has(scope+match[2][:last], match[2][last+1:]) }) {
			names = append(names, match[1]+match[2])
		}
	}
	return names
}

func TestNamesInTheDocsExist(t *testing.T) {
	a := readAPI(t)
	for _, p := range pages(t) {
		assert.Empty(t, a.missing(strings.Join(codeSpan.FindAllString(p.prose, -1), " ")), "%s names what the code lacks", p.name)
	}
}

func TestMissingNamesAreTold(t *testing.T) {
	a := readAPI(t)
	assert.Empty(t, a.missing("`maptable.New(k, v)` *maptable.Table.Load Queue.Async source.Timer.Cancel arc.Debug.History sync.Nothing cache.go"))
	absent := []string{"maptable.Gone", "maptable.Load", "maptable.Table.Gone", "maptable.Gone.Load", "Queue.Load"}
	assert.Equal(t, absent, a.missing(strings.Join(absent, " ")))
}
