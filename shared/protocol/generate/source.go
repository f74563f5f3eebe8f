package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// source is what package protocol declares. It is read from the syntax, since
// reflection knows neither comments nor constants.
type source struct {
	types         []declaration
	constants     []value
	methods       []call
	notifications []call
	// enums holds the constants of each named type.
	enums map[string][]string
	errs  []error
}

// declaration is a struct, or else another name for alias.
type declaration struct {
	name, doc string
	alias     *shape
	embeds    []string
	fields    []field
}

type field struct {
	name, doc string
	shape     shape
	optional  bool
}

// shape is a type as JSON has it: a JSON Schema type, or a reference to a declaration.
type shape struct {
	kind, ref string
	// element is that of an array, or of an object used as a map.
	element  *shape
	nullable bool
}

type value struct{ name, doc, literal string }

type call struct {
	name, doc      string
	params, result shape
}

// ownEncodings are the types that have a MarshalJSON method.
var ownEncodings = map[string]shape{"Time": {kind: "string"}, "Nominee": {kind: "string", nullable: true}}

var basicKinds = map[string]string{
	"string": "string", "bool": "boolean", "float64": "number", "any": "object",
	"int": "integer", "int32": "integer", "int64": "integer", "uint32": "integer", "uint64": "integer",
}

func readSource(dir string) (*source, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	s := &source{enums: map[string][]string{}}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok {
				s.addGroup(group)
			}
		}
	}
	return s, errors.Join(s.errs...)
}

func (s *source) addGroup(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if spec.Name.IsExported() && spec.TypeParams == nil {
				s.addType(spec, docOf(group, spec.Doc))
			}
		case *ast.ValueSpec:
			if group.Tok == token.CONST && spec.Names[0].IsExported() && len(spec.Values) == 1 {
				s.addConstant(spec, docOf(group, spec.Doc))
			}
		}
	}
}

func docOf(group *ast.GenDecl, own *ast.CommentGroup) string {
	if !group.Lparen.IsValid() {
		own = group.Doc
	}
	return strings.TrimSpace(own.Text())
}

func (s *source) addType(spec *ast.TypeSpec, doc string) {
	declared := declaration{name: spec.Name.Name, doc: doc}
	structure, isStruct := spec.Type.(*ast.StructType)
	switch own, hasOwn := ownEncodings[declared.name]; {
	case hasOwn:
		declared.alias = &own
	case isStruct:
		for _, member := range structure.Fields.List {
			s.addField(&declared, member)
		}
	default:
		declared.alias = new(s.shapeOf(spec.Type))
	}
	s.types = append(s.types, declared)
}

func (s *source) addField(to *declaration, member *ast.Field) {
	var tag string
	if member.Tag != nil {
		tag = reflect.StructTag(strings.Trim(member.Tag.Value, "`")).Get("json")
	}
	name, options, _ := strings.Cut(tag, ",")
	switch {
	case name == "-", len(member.Names) > 0 && !member.Names[0].IsExported():
	case name == "" && len(member.Names) == 0:
		to.embeds = append(to.embeds, types.ExprString(member.Type))
	case name == "":
		s.errs = append(s.errs, fmt.Errorf("%s.%s needs a json tag", to.name, member.Names[0]))
	default:
		f := field{name: name, doc: strings.TrimSpace(member.Doc.Text()), shape: s.shapeOf(member.Type)}
		f.optional = slices.Contains(strings.Split(options, ","), "omitzero")
		f.shape.nullable = f.shape.nullable && !f.optional
		to.fields = append(to.fields, f)
	}
}

func (s *source) addConstant(spec *ast.ValueSpec, doc string) {
	name := spec.Names[0].Name
	evaluated, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(spec.Values[0]))
	if err != nil {
		return // one that is made from others is of use only in Go
	}
	literal := evaluated.Value.String()
	if evaluated.Value.Kind() == constant.String {
		literal = evaluated.Value.ExactString()
	}
	text, _ := strconv.Unquote(literal)
	switch typ := spec.Type.(type) {
	case *ast.IndexListExpr:
		s.methods = append(s.methods, call{text, sentence(doc, name), s.shapeOf(typ.Indices[0]), s.shapeOf(typ.Indices[1])})
	case *ast.IndexExpr:
		s.notifications = append(s.notifications, call{name: text, doc: sentence(doc, name), params: s.shapeOf(typ.Index)})
	case *ast.Ident:
		s.enums[typ.Name] = append(s.enums[typ.Name], literal)
	default:
		s.constants = append(s.constants, value{name, doc, literal})
	}
}

// sentence words a comment for readers who never see the Go name.
func sentence(doc, name string) string { return strings.Replace(doc, name, "It", 1) }

func (s *source) shapeOf(expr ast.Expr) shape {
	if types.ExprString(expr) == "[]byte" {
		return shape{kind: "string"} // in base64
	}
	switch expr := expr.(type) {
	case *ast.Ident:
		if kind, ok := basicKinds[expr.Name]; ok {
			return shape{kind: kind}
		}
		if expr.IsExported() {
			return shape{ref: expr.Name}
		}
	case *ast.StarExpr:
		target := s.shapeOf(expr.X)
		target.nullable = true
		return target
	case *ast.ArrayType:
		return shape{kind: "array", element: new(s.shapeOf(expr.Elt))}
	case *ast.MapType:
		return shape{kind: "object", element: new(s.shapeOf(expr.Value))}
	}
	s.errs = append(s.errs, fmt.Errorf("%s has no form in JSON; use a basic type, or one of package protocol", types.ExprString(expr)))
	return shape{}
}
