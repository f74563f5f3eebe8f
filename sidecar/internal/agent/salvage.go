package agent

import (
	"bytes"
	"encoding/json"
)

// Salvage reads the id and method of a JSON-RPC message that is cut short or
// damaged, as far as it can, so that neither side waits for the other in vain.
func Salvage(line []byte) (id json.RawMessage, method string) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); err != nil {
			break
		}
		switch key {
		case "id":
			err = decoder.Decode(&id)
		case "method":
			err = decoder.Decode(&method)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return id, method
}
