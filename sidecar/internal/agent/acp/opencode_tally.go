package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

// opencodeTallyQuery is one line, as npm's shim on Windows can be given no other.
const opencodeTallyQuery = "select cost as costUSD, tokens_input + tokens_cache_write as inputTokens, " +
	"tokens_cache_read as cachedTokens, tokens_output + tokens_reasoning as outputTokens, " +
	"(select json_extract(data, '$.tokens.total') as total from message " +
	"where session_id = session.id and total > 0 order by time_created desc limit 1) as context " +
	"from session where id = '%s'"

var opencodeSessionID = regexp.MustCompile(`^\w+$`)

// tallyOpencode reads opencode's own records. Over ACP it gives the tokens of
// a prompt's last request alone, and none for a prompt that was cancelled.
func tallyOpencode(ctx context.Context, turn agent.Turn, session string) (tally, error) {
	if !opencodeSessionID.MatchString(session) {
		return tally{}, fmt.Errorf("%.80q is not the id of an opencode session", session)
	}
	argv := Opencode().cli.Command(turn.Program, "db", "--format=json", fmt.Sprintf(opencodeTallyQuery, session))
	// It may load what the agent has written, so it is confined too.
	out, err := query(ctx, proc.Spec{Argv: argv, Dir: turn.Dir, Env: turn.Env}, turn.Sandbox)
	if err != nil {
		return tally{}, fmt.Errorf("opencode db: %w", err)
	}
	var rows []struct {
		protocol.Usage
		Context int64
	}
	if json.Unmarshal(out, &rows) != nil || len(rows) != 1 {
		return tally{}, fmt.Errorf("opencode db gave %.200q", out)
	}
	return tally{rows[0].Usage, rows[0].Context}, nil
}
