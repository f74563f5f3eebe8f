package main

import (
	"cmp"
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

	"github.com/google/jsonschema-go/jsonschema"
)

// source is what package protocol declares. It is read from the syntax, since
// reflection knows neither comments nor constants.
type source struct {
	// names are the keys of types, in the order of the source.
	names         []string
	types         map[string]*jsonschema.Schema
	constants     []value
	methods       []call
	notifications []call
	// enums holds the constants of each named type.
	enums map[string][]string
	errs  []error
}

type value struct{ name, doc, literal string }

type call struct {
	name, doc string
	Params    *jsonschema.Schema `json:"params"`
	Result    *jsonschema.Schema `json:"result,omitzero"`
}

// ownEncodings are the types that have a MarshalJSON method, each with a type that is encoded as it is.
var ownEncodings = map[string]ast.Expr{"Time": ast.NewIdent("string"), "Nominee": &ast.StarExpr{X: ast.NewIdent("string")}}

var basicKinds = map[string]string{
	"string": "string", "bool": "boolean", "float64": "number", "any": "object", "[]byte": "string", // in base64
	"int": "integer", "int32": "integer", "int64": "integer", "uint32": "integer", "uint64": "integer",
}

func readSource(dir string) (*source, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	s := &source{types: map[string]*jsonschema.Schema{}, enums: map[string][]string{}}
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
	return oneLine(own)
}

func oneLine(doc *ast.CommentGroup) string {
	return strings.ReplaceAll(strings.TrimSpace(doc.Text()), "\n", " ")
}

func (s *source) addType(spec *ast.TypeSpec, doc string) {
	name := spec.Name.Name
	s.names = append(s.names, name)
	s.types[name] = s.schemaOf(cmp.Or(ownEncodings[name], spec.Type))
	s.types[name].Description = doc
}

func (s *source) addField(to *jsonschema.Schema, member *ast.Field) {
	var tag string
	if member.Tag != nil {
		tag = reflect.StructTag(strings.Trim(member.Tag.Value, "`")).Get("json")
	}
	name, options, _ := strings.Cut(tag, ",")
	switch {
	case name == "-", len(member.Names) > 0 && !member.Names[0].IsExported():
	case name == "" && len(member.Names) == 0:
		to.AllOf = append(to.AllOf, s.schemaOf(member.Type))
	case name == "":
		s.errs = append(s.errs, fmt.Errorf("%s.%s needs a json tag", s.names[len(s.names)-1], member.Names[0]))
	default:
		field := s.schemaOf(member.Type)
		if !slices.Contains(strings.Split(options, ","), "omitzero") {
			to.Required = append(to.Required, name)
		} else if field.AnyOf != nil {
			field = field.AnyOf[0] // It is absent, and never null.
		}
		field.Description = oneLine(member.Doc)
		to.Properties[name], to.PropertyOrder = field, append(to.PropertyOrder, name)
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
		s.methods = append(s.methods, call{text, sentence(doc, name), s.schemaOf(typ.Indices[0]), s.schemaOf(typ.Indices[1])})
	case *ast.IndexExpr:
		s.notifications = append(s.notifications, call{text, sentence(doc, name), s.schemaOf(typ.Index), nil})
	case *ast.Ident:
		s.enums[typ.Name] = append(s.enums[typ.Name], literal)
	default:
		s.constants = append(s.constants, value{name, doc, literal})
	}
}

// sentence words a comment for readers who never see the Go name.
func sentence(doc, name string) string { return strings.Replace(doc, name, "It", 1) }

// schemaOf is a type as JSON has it. Objects stay open, since fields may be added.
func (s *source) schemaOf(expr ast.Expr) *jsonschema.Schema {
	if kind, ok := basicKinds[types.ExprString(expr)]; ok {
		return &jsonschema.Schema{Type: kind}
	}
	switch expr := expr.(type) {
	case *ast.Ident:
		if expr.IsExported() {
			return &jsonschema.Schema{Ref: refPrefix + expr.Name}
		}
	case *ast.StarExpr:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s.schemaOf(expr.X), {Type: "null"}}}
	case *ast.ArrayType:
		return &jsonschema.Schema{Type: "array", Items: s.schemaOf(expr.Elt)}
	case *ast.MapType:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: s.schemaOf(expr.Value)}
	case *ast.StructType:
		object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
		for _, member := range expr.Fields.List {
			s.addField(object, member)
		}
		return object
	}
	s.errs = append(s.errs, fmt.Errorf("%s has no form in JSON; use a basic type, or one of package protocol", types.ExprString(expr)))
	return &jsonschema.Schema{}
}
