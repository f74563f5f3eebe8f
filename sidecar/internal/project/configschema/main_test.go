package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"autodev/sidecar/internal/project"
)

func TestConfigSchemaIsCurrent(t *testing.T) {
	want, err := generate()
	if got, _ := os.ReadFile("../../../../shared/protocol/config.schema.json"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("shared/protocol/config.schema.json is stale; run `go generate ./shared/...` (%v)", err)
	}
}

func TestEveryKeyIsDocumentedWithItsDefault(t *testing.T) {
	data, err := os.ReadFile("../../" + docsPath)
	docs := string(data)
	if err != nil || strings.Count(docs, tableHead) != 4 || withTables(docs) != docs {
		t.Errorf("the tables of docs/reference/configuration.md are stale; run `go generate ./shared/...` (%v)", err)
	}
	if strings.Contains(docs, " |  |\n") {
		t.Error("a key has no meaning in docs/reference/configuration.md; give its field a comment")
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	data, _ := generate()
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, config := range []string{
		`{}`, `{"gateMode": "auto", "waitBaseSec": 0.5, "checks": [{"name": "t", "run": "true", "quiet": true}]}`,
		`{"gateMode": "never"}`, `{"maxTurns": 1.5}`, `{"maxTurns": 0}`, `{"maxTurn": 1}`, `{"checks": [{"name": "t"}]}`, `{"gateAutoDeny": "rm"}`,
	} {
		var value any
		if err := json.Unmarshal([]byte(config), &value); err != nil {
			t.Fatal(err)
		}
		_, parseErr := project.Parse(project.Files{project.ConfigFile: config, "participants/a.md": "---\nprovider: claude\n---\n"})
		if schemaErr := resolved.Validate(value); (schemaErr == nil) != (parseErr == nil) {
			t.Errorf("%s: the schema says %v, and the parser %v", config, schemaErr, parseErr)
		}
	}
}
