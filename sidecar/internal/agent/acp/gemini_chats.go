package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/agent/profile"
)

const (
	// recordLag is how long after its usage update a request's record is waited for, and recordPoll how often it is looked for.
	recordLag  = time.Second
	recordPoll = 5 * time.Millisecond
	// maxChatRead bounds what is read of a file at once.
	maxChatRead = 64 << 20
)

// geminiChats follows the files in which Gemini CLI records a session. Over ACP it gives one sum
// for each request, which names no model and leaves out thinking, the cache and subagents.
type geminiChats struct {
	turn agent.Turn
	// dir holds a folder for each project.
	dir, session string
	began        time.Time
	// read holds how much of each file has been counted, and seen the requests, as a record is repeated whenever it changes.
	read map[string]int64
	seen map[string]bool

	counted protocol.Usage
	model   string
	// unrecorded is the tokens that ACP has told of, less those that the session's own file has.
	unrecorded int64
}

func followGeminiChats(turn agent.Turn, session string) *geminiChats {
	return &geminiChats{
		turn: turn, dir: filepath.Join(profile.Dir(protocol.Gemini, turn.Env), "tmp"), session: session, began: time.Now().Truncate(time.Millisecond),
		read: map[string]int64{}, seen: map[string]bool{},
	}
}

// await returns once a request that used these tokens has been recorded, which is just after it is announced.
func (g *geminiChats) await(used int64) {
	owed := max(0, g.unrecorded)
	g.unrecorded += max(0, used)
	for deadline := time.Now().Add(recordLag); ; time.Sleep(recordPoll) {
		if g.catchUp(); g.unrecorded <= owed || len(g.read) == 0 || time.Now().After(deadline) {
			return
		}
	}
}

// spent takes the tokens that have no record for input.
func (g *geminiChats) spent() protocol.Usage {
	g.catchUp()
	return g.counted.Plus(g.turn.Priced(price.Tokens{Model: g.model, Input: max(0, g.unrecorded), Summed: true}))
}

func (g *geminiChats) catchUp() {
	for pattern, own := range map[string]bool{fmt.Sprintf("*/chats/session-*-%.8s.jsonl", g.session): true, "*/chats/" + g.session + "/*.jsonl": false} {
		names, _ := fs.Glob(os.DirFS(g.dir), pattern) // An id that is no pattern has no files.
		for _, name := range names {
			for line := range bytes.Lines(g.newLines(filepath.Join(g.dir, name))) {
				g.count(line, own)
			}
		}
	}
}

func (g *geminiChats) newLines(path string) []byte {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == g.read[path] {
		return nil
	}
	if info.Size() < g.read[path] {
		g.read[path] = 0 // It has been written afresh.
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, g.read[path], maxChatRead)) // What is missed stays unrecorded.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	g.read[path] += int64(len(data))
	return data
}

func (g *geminiChats) count(line []byte, own bool) {
	var record struct {
		ID, Model string
		Timestamp time.Time
		// Input includes Cached, and Output leaves out Thoughts.
		Tokens *struct{ Input, Cached, Tool, Output, Thoughts uint32 }
	}
	if !bytes.Contains(line, []byte(`"tokens":{`)) || json.Unmarshal(line, &record) != nil || record.Tokens == nil || record.Timestamp.Before(g.began) || g.seen[record.ID] {
		return
	}
	g.seen[record.ID] = true
	n := record.Tokens
	if own {
		g.model, g.unrecorded = record.Model, g.unrecorded-int64(n.Input)-int64(n.Output)
	}
	g.counted = g.counted.Plus(g.turn.Priced(price.Tokens{
		Model: record.Model, Input: max(0, int64(n.Input)-int64(n.Cached)) + int64(n.Tool), Cached: int64(n.Cached), Output: int64(n.Output) + int64(n.Thoughts),
	}))
}
