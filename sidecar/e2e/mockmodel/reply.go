package mockmodel

import (
	"net/http"
	"time"
)

// Reply is the model's answer to one request.
type Reply struct {
	Thinking string
	Text     string
	Calls    []Call
	Usage    Usage
	Header   http.Header
	Limits   Limits
	// StopReason, if set, is why a reply of the Messages API ended, such as "max_tokens".
	StopReason string
	// Failure, if set, is sent in place of an answer.
	Failure *Failure
	// Hang sends nothing until the client leaves.
	Hang bool
}

// Usage is what one request is said to have cost. Input leaves out Cached.
type Usage struct {
	Input, Cached, Output int
	// Thinking is the part of Output that Gemini counts apart.
	Thinking int
}

// Failure is an HTTP error. Type is the vendor's name for it, such as "rate_limit_error".
// With the status 200, it is sent as a Responses stream that fails.
type Failure struct {
	Status  int
	Type    string
	Message string
	// ResetsAt goes in the body, for a vendor that puts it there.
	ResetsAt time.Time
}

// Call is a tool call that each dialect puts in its vendor's terms.
type Call struct {
	kind callKind
	// command is for shellCall; path and content for writeCall; name and args for the rest.
	command       string
	path, content string
	name          string
	args          any
}

type callKind int

const (
	shellCall callKind = iota
	writeCall
	autodevCall
	nativeCall
)

// Shell runs a command line.
func Shell(command string) Call { return Call{kind: shellCall, command: command} }

// Write writes a whole file with the vendor's own edit tool.
func Write(path, content string) Call { return Call{kind: writeCall, path: path, content: content} }

// Tool calls one of AutoDev's tools. args is anything that encodes as a JSON object.
func Tool(name string, args any) Call { return Call{kind: autodevCall, name: name, args: args} }

// Native calls a tool by the name that the CLI gives it.
func Native(name string, args any) Call { return Call{kind: nativeCall, name: name, args: args} }

// Calling is a reply that makes the calls and says nothing.
func Calling(calls ...Call) Reply { return Reply{Calls: calls} }
