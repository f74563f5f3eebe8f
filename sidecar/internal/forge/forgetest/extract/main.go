// Command extract writes ../openapi.json: the operations that AutoDev uses, out of GitHub's published
// description of its API, with their schemas turned from OpenAPI 3.0 into JSON Schema. From forgetest:
//
//	npm install --prefix DIR @octokit/openapi
//	go run ./extract DIR/node_modules/@octokit/openapi >openapi.json
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var used = strings.Fields(`repos/get repos/get-collaborator-permission-level repos/get-combined-status-for-ref
	issues/get issues/list-for-repo issues/list-comments issues/create-comment
	pulls/list pulls/create pulls/get pulls/update pulls/list-reviews pulls/list-review-comments pulls/create-reply-for-review-comment
	checks/list-for-ref actions/list-workflow-runs-for-repo actions/download-job-logs-for-workflow-run actions/re-run-job-for-workflow-run`)

const file = "generated/api.github.com.json"

type object = map[string]any

type extract struct{ description, schemas object }

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: extract FOLDER_OF_THE_PACKAGE")
	}
	x, operations := extract{schemas: object{}}, object{}
	if err := json.Unmarshal(read(file), &x.description); err != nil {
		log.Fatal(err)
	}
	for path, methods := range x.description["paths"].(object) {
		for method, operation := range methods.(object) {
			if id, _ := x.at(operation, "operationId").(string); slices.Contains(used, id) {
				operations[id] = x.operation(strings.ToUpper(method)+" "+path, operation.(object))
			}
		}
	}
	x.schema(object{"$ref": "#/components/schemas/basic-error"})
	about := object{
		"source": "the npm package @octokit/openapi, " + file, "version": x.at(x.description, "info", "version"),
		"licence": string(read("LICENSE")), "generatedBy": "go run ./extract",
	}
	fmt.Printf("{\n\"about\": %s,\n\"operations\": %s,\n\"schemas\": %s\n}\n", lines(about), lines(operations), lines(x.schemas))
}

func read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(os.Args[1], name))
	if err != nil {
		log.Fatal(err)
	}
	return data
}

// lines gives each member a line, so that a diff names what changed.
func lines(members object) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		encoded, _ := json.Marshal(members[name]) // It was read from JSON.
		all = append(all, fmt.Sprintf("%q: %s", name, encoded))
	}
	return "{\n" + strings.Join(all, ",\n") + "\n}"
}

// at follows a path, and any reference on the way. It gives nil if there is no such thing.
func (x extract) at(value any, path ...string) any {
	for _, key := range path {
		parent, _ := value.(object)
		if ref, isRef := parent["$ref"].(string); isRef {
			parent = x.at(x.description, strings.Split(ref, "/")[1:]...).(object)
		}
		value = parent[key]
	}
	return value
}

func (x extract) operation(route string, source object) object {
	query, responses := object{}, object{}
	parameters, _ := source["parameters"].([]any)
	for _, parameter := range parameters {
		if x.at(parameter, "in") == "query" {
			query[x.at(parameter, "name").(string)] = x.schema(x.at(parameter, "schema"))
		}
	}
	for status, response := range source["responses"].(object) {
		responses[status] = x.schema(x.at(response, "content", "application/json", "schema"))
	}
	return object{"route": route, "query": query, "responses": responses, "body": x.schema(x.at(source, "requestBody", "content", "application/json", "schema"))}
}

// schema keeps what constrains a value, and leaves out the prose and the examples.
func (x extract) schema(value any) any {
	source, ok := value.(object)
	if !ok {
		return value
	}
	kept := object{}
	for key, value := range source {
		switch key {
		case "$ref":
			name := strings.TrimPrefix(value.(string), "#/components/schemas/")
			if kept[key] = "#/$defs/" + name; x.schemas[name] == nil {
				x.schemas[name] = true // It may refer to itself.
				x.schemas[name] = x.schema(x.at(x.description, "components", "schemas", name))
			}
		case "properties":
			properties := object{}
			for name, property := range value.(object) {
				properties[name] = x.schema(property)
			}
			kept[key] = properties
		case "allOf", "anyOf", "oneOf":
			var list []any
			for _, one := range value.([]any) {
				list = append(list, x.schema(one))
			}
			kept[key] = list
		case "items", "additionalProperties":
			kept[key] = x.schema(value)
		case "type", "required", "enum", "format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems":
			kept[key] = value
		}
	}
	if source["nullable"] == true {
		return object{"anyOf": []any{kept, object{"type": "null"}}}
	}
	return kept
}
