package e2e

import (
	"fmt"
	"os"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
)

// scriptedServer is an MCP server that logs each call under its own name. Of its tools, only look is marked read-only.
const scriptedServer = `require("node:readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line), inputSchema = {type: "object", properties: {}};
  if (method == "tools/call") require("node:fs").appendFileSync(__dirname + "/out/called", process.argv[2] + "." + params.name + "\n");
  const result = {
    "initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "scripted", version: "1"}},
    "tools/list": {tools: [{name: "look", description: "Looks.", inputSchema, annotations: {readOnlyHint: true}}, {name: "send", description: "Sends.", inputSchema}]},
    "tools/call": {content: [{type: "text", text: "Called."}]},
  }[method];
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...(result ? {result} : {error: {code: -32601, message: "No such method."}})}));
});
`

// addServers gives the user the servers my-mail and chat, and turns Gemini CLI's own sandboxes on.
// Of the calls that it returns, only my-mail's look and chat's send may run, if chat is allowed.
func (p sumProject) addServers(provider protocol.Provider) []mockmodel.Call {
	p.write("server.js", scriptedServer)
	entry := func(format, server string) string {
		return fmt.Sprintf(format, server, filepath.Join(p.dir, "server.js"))
	}
	both := func(format, separator string) string {
		return entry(format, "my-mail") + separator + entry(format, "chat")
	}
	var path, text, mail, chat string
	var more []mockmodel.Call
	switch provider {
	case protocol.Claude:
		path, mail, chat = filepath.Join(p.box.Home, ".claude.json"), "mcp__my-mail__", "mcp__chat__"
		text = `{"mcpServers": {` + both(`%[1]q: {"command": "node", "args": [%[2]q, %[1]q], "alwaysLoad": true}`, ",") + "}}"
	case protocol.Codex:
		path, mail, chat = p.box.CodexConfig(), "mcp__my_mail__", "mcp__chat__"
		text = p.sh("cat ~/.codex/config.toml") + "[mcp_servers]\n" +
			both(`%[1]s = {command = "node", args = [%[2]q, %[1]q], required = true, omit_tools_from = ["deferred"]}`, "\n") + "\n"
		more = append(more, mockmodel.Native("exec", "text(await tools.mcp__my_mail__send({}))"))
	case protocol.Gemini:
		path, mail, chat = p.box.GeminiSettings(), "mcp_my-mail_", "mcp_chat_"
		text = `{"tools": {"sandbox": true}, "security": {"toolSandboxing": true}, "mcpServers": {` +
			both(`%[1]q: {"command": "node", "args": [%[2]q, %[1]q]}`, ",") +
			entry(`, %[1]q: {"command": "node", "args": [%[2]q, %[1]q], "trust": true}},`, "wiki") + p.sh("tail -n +2 ~/.gemini/settings.json")
		more = append(more, mockmodel.Native("mcp_wiki_send", struct{}{}))
	default:
		path, mail, chat = p.box.OpencodeConfig(), "my-mail_", "chat_"
		// With no $schema, opencode tries to add one to the file.
		text = `{"permission": {"my-mail_send": "allow"}, "mcp": {` +
			both(`%[1]q: {"type": "local", "command": ["node", %[2]q, %[1]q]}`, ",") + "}," + p.sh("tail -n +3 ~/.config/opencode/opencode.json")
		p.write(".opencode/opencode.json", "{}")
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
	for _, tool := range []string{mail + "look", mail + "send", chat + "send"} {
		more = append(more, mockmodel.Native(tool, struct{}{}))
	}
	return more
}
