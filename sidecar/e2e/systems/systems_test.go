// Package systems checks the code for the systems that the tests do not run on.
package systems

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Compiling every dependency for another system takes minutes; this takes seconds. `.ci/vet` does the rest.
func TestTheCodeAndItsTestsTypeCheckOnEverySystem(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads the source of every dependency")
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	isOurs := func(file string) bool { return strings.HasPrefix(file, root+string(filepath.Separator)) }
	for _, system := range []string{"darwin", "windows"} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax | packages.NeedModule,
			Dir:  root, Env: append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), Tests: true,
			ParseFile: func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
				file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
				if err == nil && !isOurs(name) {
					dropBodies(file)
				}
				return file, err
			},
		}, "./...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("load the packages for %s: %v", system, err)
		}
		for _, each := range loaded {
			for _, fault := range each.Errors {
				if !strings.HasSuffix(each.ID, ".test") { // Go writes these, outside the checkout.
					t.Errorf("%s: %v", system, fault)
				}
			}
		}
	}
}

func dropBodies(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}
