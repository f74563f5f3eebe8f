// Package tools serves a turn's tools over MCP, on an owner-only socket, and
// is the client that `autodev mcp` and `autodev tool` reach it with. Each
// tool is defined by its user, beside what it does.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/providers"
)

// Handler does what a tool is for. Its error is shown to the agent as a refusal.
type Handler[Args any] func(context.Context, Args) (string, error)

// Tool is a definition joined to its handler.
type Tool struct {
	definition *mcp.Tool
	handle     mcp.ToolHandler
}

// Name is what an agent calls the tool.
func (t Tool) Name() string { return t.definition.Name }

// ReadOnly marks a tool that changes nothing.
func (t Tool) ReadOnly() Tool {
	t.definition.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	return t
}

// RequiringOnly makes every other argument optional.
func (t Tool) RequiringOnly(names ...string) Tool {
	t.definition.InputSchema.(*jsonschema.Schema).Required = names
	return t
}

// Define makes a tool whose schema is that of Args.
func Define[Args any](name, description string, handle Handler[Args]) Tool {
	schema, err := jsonschema.For[Args](&jsonschema.ForOptions{TypeSchemas: enums()})
	if err != nil {
		panic(err) // only a mistake in the type Args
	}
	dropNulls(schema)
	return Tool{
		definition: &mcp.Tool{Name: name, Description: description, InputSchema: schema},
		handle: func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var args Args
			if err := decode(request.Params.Arguments, schema, &args); err != nil {
				return refusal(fmt.Errorf("%w; %s takes %s", err, name, strings.Join(schema.PropertyOrder, ", "))), nil
			}
			text, err := handle(ctx, args)
			if err != nil {
				return refusal(err), nil
			}
			result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
			if agent.EndsTurn(name) {
				result.Meta = providers.EndTurnMeta()
			}
			return result, nil
		},
	}
}

// enums lists the values of the types that have few.
func enums() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[protocol.Kind](): {Type: "string", Enum: []any{
			protocol.Say, protocol.WorkDone, protocol.Handoff, protocol.Wait, protocol.Gate, protocol.Done,
		}},
	}
}

// dropNulls removes the unions with null that pointers and slices infer, which some providers refuse.
func dropNulls(schema *jsonschema.Schema) {
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	if schema.Items != nil {
		dropNulls(schema.Items)
	}
	for _, property := range schema.Properties {
		dropNulls(property)
	}
}

// decode is kinder than validating against the schema: models often send null
// for an argument that they mean to leave out.
func decode(raw json.RawMessage, schema *jsonschema.Schema, args any) error {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return errors.New("the arguments must be a JSON object")
	}
	for name := range given {
		if schema.Properties[name] == nil {
			return fmt.Errorf("unknown argument %.40q", name)
		}
	}
	for _, name := range schema.Required {
		if value := given[name]; value == nil || bytes.Equal(value, []byte("null")) {
			return fmt.Errorf("%q is missing", name)
		}
	}
	if len(given) == 0 {
		return nil
	}
	err := json.Unmarshal(raw, args)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q must be %s", mismatch.Field, describe(mismatch.Type))
	}
	return err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct:
		return "an object"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
