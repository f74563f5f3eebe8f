package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/config"
)

const tableHead = "| key | default | meaning |\n|---|---|---|\n"

var keyTable = regexp.MustCompile(regexp.QuoteMeta(tableHead) + `(\|.*\n)*`)

// withTables rewrites the page's tables of keys, which come in this order.
func withTables(page string) string {
	tables := []string{
		table(protocol.Defaults[protocol.Participant]()), table(protocol.DefaultConfig()),
		table(protocol.Check{TimeoutMin: protocol.DefaultCheckTimeoutMin}), table(protocol.Metric{}),
	}
	return keyTable.ReplaceAllStringFunc(page, func(string) string {
		next := tables[0]
		tables = tables[1:]
		return next
	})
}

func table[T any](defaults T) string {
	rows := []string{tableHead}
	for _, key := range config.Keys[T]() {
		value := reflect.ValueOf(defaults).FieldByIndex(key.Field.Index)
		encoded, _ := json.Marshal(value.Interface()) // It is read from JSON.
		shown := "`" + string(encoded) + "`"
		switch {
		case key.Required:
			shown = "required"
		case key.Kind() == reflect.Slice:
			shown = "`[]`"
		case value.IsZero() && (key.Kind() == reflect.Struct || key.Kind() == reflect.String || key.Min > 0 || len(key.Choices) > 0):
			shown = "none"
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |\n", key.Name, shown, key.About()))
	}
	return strings.Join(rows, "")
}
