package tools

import (
	"github.com/google/jsonschema-go/jsonschema"

	"autodev/sidecar/internal/engine/handoff"
)

// WritePacket defines write_packet.
func WritePacket(handle Handler[handoff.Intent]) Tool {
	tool := Define("write_packet", "Leave your successor what only you know. Call it only when AutoDev asks, in place of post; it ends your turn. No secrets.", handle)
	// An agent with little left should not spend it on a refusal over an empty list.
	tool.definition.InputSchema.(*jsonschema.Schema).Required = []string{"next"}
	tool.endsTurn = true
	return tool
}
