package engine

import (
	"errors"
	"fmt"
	"sync/atomic"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/rules"
)

// maxInterjections is how many may wait for the agent's next tool call. More stay in the inbox.
const maxInterjections = 32

// errMessageOnItsWay is a refusal, which gives the provider the tool call that it needs.
var errMessageOnItsWay = errors.New("not posted: the user has just written to you, and AutoDev is passing it on. Read it, act on it, and then post")

// listening brings the user's messages to a turn, and notes when they are read.
type listening struct {
	interjections chan agent.Interjection
	// offered holds the ids of the messages that the provider has been given, and unread those
	// that it has not taken, and that have not held a post back yet. The turn's mu guards both.
	offered, unread map[string]bool
	// told counts the job's corrections that are in the brief, or have been offered since.
	told int
	// prompted is the last post in the prompt, while that has a message which no model has been given.
	prompted atomic.Int64
}

// listen offers the agent each message that comes for it, until it is gone.
func (t *turn) listen() {
	var corrected <-chan struct{}
	if t.job.HearsCorrections {
		corrected = t.job.Wake
	}
	for t.launch.Listens && t.life.Err() == nil {
		t.mu.Lock()
		t.offerMessages()
		t.mu.Unlock()
		select {
		case <-t.life.Done():
		case <-t.inboxChangedInStep:
		case <-corrected:
		}
	}
}

// offerMessages gives the provider those that are new. The caller holds mu.
func (t *turn) offerMessages() {
	t.offerCorrections()
	l := &t.listening
	requests, _, _ := t.inbox.List() // the next boundary reports an unreadable inbox
	for _, request := range rules.MarkNow(requests) {
		if !rules.IsMessage(request) || l.offered[request.ID] || t.state.Reach(request).Reaches != protocol.AtToolCall {
			continue
		}
		record, stale := t.state.Carry(request)
		if stale != nil {
			continue
		}
		select {
		case l.interjections <- agent.Interjection{Text: t.prompts.Interjection(*record.Post), Taken: func() { t.messageRead(request) }}:
			l.offered[request.ID], l.unread[request.ID] = true, true
		default:
			return
		}
	}
}

// offerCorrections passes on what the user has said on other threads. It stores nothing, as every later brief has that.
func (t *turn) offerCorrections() {
	if !t.job.HearsCorrections {
		return
	}
	l, all := &t.listening, t.job.Corrections()
	if len(all) <= l.told {
		return
	}
	id := fmt.Sprint("correction ", len(all))
	taken := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(l.unread, id)
	}
	select {
	case l.interjections <- agent.Interjection{Text: t.prompts.Corrected(all[l.told:]), Taken: taken}:
		l.told, l.unread[id] = len(all), true
	default:
	}
}

// messageRead moves a message from the inbox to the thread. One that is taken after the post
// stays in the inbox, so that the run acts on it as on any that comes between turns.
func (t *turn) messageRead(request protocol.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.listening.offered[request.ID] || t.fault != nil || t.state.InTurn() != nil {
		return
	}
	delete(t.listening.unread, request.ID)
	record, stale := t.state.Carry(request)
	if stale != nil {
		return
	}
	record.Post.ReadBy = t.launch.Name
	t.recordPromptRead() // The model is sent both together.
	if t.fault != nil || t.must(t.ledger.Store(record)) != nil || t.must(t.inbox.Remove(request.ID)) != nil {
		return
	}
	delete(t.listening.offered, request.ID)
	if t.job.MessageRead != nil {
		_ = t.must(t.job.MessageRead())
	}
}

// holdForMessages refuses a post that was written before the agent could read a message.
// It does so once for each, in case the provider never takes it. The caller holds mu.
func (t *turn) holdForMessages() error {
	if t.launch.Listens {
		t.offerMessages()
	}
	if len(t.listening.unread) == 0 {
		return nil
	}
	clear(t.listening.unread)
	return errMessageOnItsWay
}

// notePromptRead records that the messages in the prompt are read, at the model's first word or deed.
func (t *turn) notePromptRead(event protocol.Event) {
	if event.Type != protocol.EventThinking && event.Type != protocol.EventMessage && event.Type != protocol.EventTool {
		return
	}
	if t.listening.prompted.Load() != 0 {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.recordPromptRead()
	}
}

// recordPromptRead does so at most once a turn. The caller holds mu.
func (t *turn) recordPromptRead() {
	if upTo := t.listening.prompted.Swap(0); upTo != 0 {
		_ = t.must(t.ledger.Record(protocol.Entry{Read: upTo}))
	}
}
