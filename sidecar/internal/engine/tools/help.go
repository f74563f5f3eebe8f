package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Help describes the turn's tools and their arguments. With a name, it describes only that one.
func Help(ctx context.Context, socket, token, name string) (string, error) {
	session, err := Connect(ctx, socket, token)
	if err != nil {
		return "", err
	}
	defer session.Close()
	var text strings.Builder
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return "", err
		}
		if name != "" && tool.Name != name {
			continue
		}
		var schema jsonschema.Schema
		data, _ := json.Marshal(tool.InputSchema) // it came as JSON
		if err := json.Unmarshal(data, &schema); err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "\n%s: %s\n", tool.Name, tool.Description)
		writeArguments(&text, &schema, "  ")
	}
	if text.Len() == 0 {
		return "", withToolNames(ctx, session, fmt.Errorf("unknown tool %.40q", name))
	}
	return text.String(), nil
}

// writeArguments lists the fields of an object, or of those in a list, with the required ones first.
func writeArguments(text *strings.Builder, schema *jsonschema.Schema, indent string) {
	if inner := cmp.Or(schema.Items, schema.AdditionalProperties); inner != nil && len(schema.Properties) == 0 {
		writeArguments(text, inner, indent)
		return
	}
	names := slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for i, name := range names {
		property := schema.Properties[name]
		about := typeOf(property)
		if i < len(schema.Required) {
			about += ", required"
		}
		fmt.Fprintln(text, indent+strings.TrimSpace(fmt.Sprintf("%s (%s)  %s", name, about, property.Description)))
		writeArguments(text, property, indent+"  ")
	}
}

func typeOf(schema *jsonschema.Schema) string {
	switch {
	case len(schema.Enum) > 0:
		values, _ := json.Marshal(schema.Enum) // they came as JSON
		return "one of " + string(values)
	case schema.Items != nil:
		return "list of " + typeOf(schema.Items) + "s"
	case len(schema.Properties) == 0 && schema.AdditionalProperties != nil && schema.AdditionalProperties.Type != "":
		return "object of " + typeOf(schema.AdditionalProperties) + "s"
	}
	return schema.Type
}
