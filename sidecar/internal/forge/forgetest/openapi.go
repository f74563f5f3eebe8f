package forgetest

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

//go:embed openapi.json
var extract []byte

type object = map[string]any

type operation struct {
	Route     string
	Query     map[string]*jsonschema.Schema
	Body      *jsonschema.Schema
	Responses map[string]*jsonschema.Schema
}

// description is the extract of GitHub's own.
type description struct {
	Operations map[string]operation
	Schemas    map[string]*jsonschema.Schema

	// resolved is by schema, and replies by what each was made from, as a watcher asks for the same ones again and again.
	resolved, replies sync.Map
}

var published = sync.OnceValue(func() *description {
	d := new(description)
	if err := json.Unmarshal(extract, d); err != nil {
		panic(err)
	}
	return d
})

func (d *description) validate(schema *jsonschema.Schema, value any) error {
	resolved, known := d.resolved.Load(schema)
	if !known {
		var err error
		if resolved, err = (&jsonschema.Schema{AllOf: []*jsonschema.Schema{schema}, Defs: d.Schemas}).Resolve(nil); err != nil {
			return err
		}
		d.resolved.Store(schema, resolved)
	}
	return resolved.(*jsonschema.Resolved).Validate(value)
}

// checkRequest is stricter than GitHub, as it also refuses what the description does not name.
func (d *description) checkRequest(op operation, query url.Values, body object) error {
	for name := range query {
		schema, value := op.Query[name], any(query.Get(name))
		if schema == nil {
			return fmt.Errorf("there is no parameter %q", name)
		} else if number, err := strconv.Atoi(query.Get(name)); err == nil && schema.Type == "integer" {
			value = number
		}
		if err := d.validate(schema, value); err != nil {
			return err
		}
	}
	if body == nil {
		return nil
	} else if op.Body == nil {
		return errors.New("it takes no body")
	} else if _, err := d.complete(op.Body, body); err != nil {
		return err
	}
	return d.validate(op.Body, body)
}

// reply completes a value to the description of a response, and validates it.
func (d *description) reply(op operation, status int, value any) ([]byte, error) {
	schema, declared := op.Responses[strconv.Itoa(status)]
	if status >= 400 && schema == nil {
		// Any operation may fail for its login, a limit or the server, and few of them say so.
		schema = d.anyError()
	} else if !declared {
		return nil, fmt.Errorf("it has no response %d", status)
	} else if schema == nil {
		return nil, nil
	}
	key := fmt.Sprintf("%s %d %#v", op.Route, status, value)
	if valid, known := d.replies.Load(key); known {
		return valid.([]byte), nil
	}
	whole, err := d.complete(schema, value)
	if err != nil {
		return nil, err
	}
	encoded, _ := json.Marshal(whole) // It is made of maps, lists and plain values.
	if err := json.Unmarshal(encoded, &whole); err != nil {
		return nil, err
	}
	if err = d.validate(schema, whole); err == nil {
		d.replies.Store(key, encoded)
	}
	return encoded, err
}

func (d *description) anyError() *jsonschema.Schema {
	return d.Operations["repos/get"].Responses["404"]
}

// complete adds a blank for each required field that a value lacks, and refuses a field that the schema does not have.
func (d *description) complete(schema *jsonschema.Schema, value any) (_ any, err error) {
	switch choices := slices.Concat(schema.AnyOf, schema.OneOf); {
	case schema.Ref != "":
		return d.complete(d.Schemas[strings.TrimPrefix(schema.Ref, "#/$defs/")], value)
	case len(choices) > 0 && value == nil && choices[len(choices)-1].Type == "null":
		return nil, nil
	case len(choices) > 0:
		return d.complete(choices[0], value)
	case len(schema.AllOf) > 0:
		return d.complete(schema.AllOf[0], value)
	case schema.Type == "array":
		items, _ := value.([]object)
		whole := make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			whole[i], err = d.complete(schema.Items, items[i])
		}
		return whole, err
	case schema.Type == "object":
		return d.completeObject(schema, value)
	case value != nil:
		return value, nil
	case len(schema.Enum) > 0:
		return schema.Enum[0], nil
	case schema.Format == "date-time":
		return "2020-01-01T00:00:00Z", nil
	}
	return object{"string": "", "integer": 0, "number": 0, "boolean": false}[schema.Type], nil
}

func (d *description) completeObject(schema *jsonschema.Schema, value any) (_ any, err error) {
	given, _ := value.(object)
	whole := object{}
	for _, name := range schema.Required {
		whole[name] = nil
	}
	maps.Copy(whole, given)
	for name := range whole {
		if schema.Properties[name] == nil {
			return nil, fmt.Errorf("there is no field %q", name)
		} else if whole[name], err = d.complete(schema.Properties[name], whole[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return whole, nil
}
