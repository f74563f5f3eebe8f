package mockmodel

import (
	"io"
	"strings"
)

const opencodeToolPrefix = "autodev_"

// opencode is the Messages API with opencode's names for tools.
type opencode struct{ anthropic }

func (o opencode) parse(body []byte) (Request, error) {
	request, err := o.anthropic.parse(body)
	for at, tool := range request.Tools {
		request.Tools[at] = strings.TrimPrefix(tool, opencodeToolPrefix)
	}
	for _, message := range request.History {
		for at, call := range message.Calls {
			message.Calls[at].Name = strings.TrimPrefix(call.Name, opencodeToolPrefix)
		}
	}
	request.aside = len(request.Tools) == 0
	return request, err
}

func (o opencode) stream(w io.Writer, request Request, reply Reply, newID func(string) string) {
	calls := reply.Calls
	reply.Calls = nil
	for _, call := range calls {
		reply.Calls = append(reply.Calls, opencodeCall(call))
	}
	o.anthropic.stream(w, request, reply, newID)
}

func opencodeCall(call Call) Call {
	switch call.kind {
	case shellCall:
		return Native("bash", object{"command": call.command, "description": "A scripted command"})
	case writeCall:
		return Native("write", object{"filePath": call.path, "content": call.content})
	case autodevCall:
		return Native(opencodeToolPrefix+call.name, call.args)
	case nativeCall:
	}
	return call
}
