// Command generate writes what is derived from package protocol: its
// TypeScript, and its JSON Schemas. `go generate ./shared/...` runs it.
package main

import (
	"log"
	"os"
)

func main() {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for name, data := range files {
		if err := os.WriteFile(name, data, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the files derived from the package in dir, by their paths from it.
func generate(dir string) (map[string][]byte, error) {
	source, err := readSource(dir)
	if err != nil {
		return nil, err
	}
	schema, err := jsonSchema(source)
	return map[string][]byte{"protocol.ts": typeScript(source), "protocol.schema.json": schema}, err
}
