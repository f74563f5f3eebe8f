package rpc

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rpc/rpctest"
)

func (f *fixture) next() protocol.Update {
	f.t.Helper()
	return rpctest.Next(f.Client, protocol.NotifyUpdate)
}

// subscribe returns the subscription's first update.
func (f *fixture) subscribe(params protocol.SubscribeParams) protocol.Update {
	f.t.Helper()
	rpctest.Call(f.Client, protocol.MethodSubscribe, params)
	return rpctest.Await(f.Client, protocol.NotifyUpdate, func(update protocol.Update) bool { return update.First })
}

// hold applies updates to posts, as a client would, until the newest is wanted.
func (f *fixture) hold(posts []protocol.Post, wanted func(protocol.Post) bool) []protocol.Post {
	f.t.Helper()
	if len(posts) > 0 && wanted(posts[len(posts)-1]) {
		return posts
	}
	rpctest.Await(f.Client, protocol.NotifyUpdate, func(update protocol.Update) bool {
		if update.Reset {
			posts = nil
		}
		posts = append(posts, update.Posts...)
		return len(posts) > 0 && wanted(posts[len(posts)-1])
	})
	return posts
}

func seqIs(seq int64) func(protocol.Post) bool {
	return func(post protocol.Post) bool { return post.Seq == seq }
}

func requireRun(t *testing.T, posts []protocol.Post, first int64) {
	t.Helper()
	for i, post := range posts {
		if post.Seq != first+int64(i) {
			t.Fatalf("post %d stands where %d should", post.Seq, first+int64(i))
		}
	}
}

func TestSubscriptionWaitsForFoldersAndLeavesNoneBehind(t *testing.T) {
	f := newFixture(t)
	if first := f.subscribe(protocol.SubscribeParams{}); first.View == nil || first.View.Status != protocol.Idle || first.Error != "" {
		t.Fatalf("got %+v", first)
	}
	if _, err := os.Stat(f.run.Dir); err == nil {
		t.Error("watching made the run's folder")
	}
	f.writeTeam()
	f.confirm()
	f.AwaitView(func(view protocol.RunView) bool { return len(view.Participants) == 1 })
	rpctest.Call(f.Client, protocol.MethodPause, protocol.Target{})
	_, err := f.run.Inbox().Put(protocol.Request{Kind: protocol.RequestMessage, Text: "hello"})
	f.Must(err)
	f.AwaitView(func(view protocol.RunView) bool { return len(view.Queued) == 1 })
	f.write("participants/builder.md", "---\nprovider: codex\n---\n")
	f.AwaitView(func(view protocol.RunView) bool { return len(view.NeedsYou) == 1 })
}

func TestNoPostIsSkippedOrRepeatedAcrossResubscriptions(t *testing.T) {
	f := newFixture(t)
	const total = 1600
	f.appendPosts(1, 1200, "backlog")
	written := make(chan struct{})
	go func() {
		defer close(written)
		f.appendPosts(1201, total, "live")
	}()
	var posts []protocol.Post
	for range 3 {
		posts = append(posts, f.subscribe(protocol.SubscribeParams{PostsAfter: new(int64(len(posts)))}).Posts...)
	}
	posts = f.hold(posts, seqIs(total))
	<-written
	requireRun(t, posts, 1)
}

func TestSubscriptionBeginsWithTheNewestAndEchoesItsName(t *testing.T) {
	f := newFixture(t)
	f.appendPosts(1, 250, "old")
	feed, err := journal.OpenFeed(f.run.FeedPath(), strings.Clone)
	f.Must(err)
	defer feed.Close()
	feed.Emit(protocol.Event{Type: protocol.EventNote, Text: "before"})
	name := protocol.Subscription{Target: protocol.Target{Root: f.run.Project.Root}, ID: "panel"}
	first := f.subscribe(protocol.SubscribeParams{Subscription: name})
	if requireRun(t, first.Posts, 151); len(first.Posts) != 100 || len(first.Events) != 1 || first.Subscription != name {
		t.Fatalf("got %d posts and %d events for %+v", len(first.Posts), len(first.Events), first.Subscription)
	}
	feed.Emit(protocol.Event{Type: protocol.EventNote, Text: "after"})
	if update := f.next(); len(update.Events) != 1 || update.Events[0].Seq != 2 || update.View != nil || len(update.Posts) > 0 {
		t.Fatalf("an event alone brought %+v", update)
	}

	rpctest.Call(f.Client, protocol.MethodUnsubscribe, name)
	f.subscribe(protocol.SubscribeParams{ViewOnly: true})
	f.appendPosts(251, 251, "new")
	if update := f.next(); update.ID != "" || len(update.Posts) > 0 || update.View.Seq != 251 {
		t.Fatalf("got %+v", update)
	}
}

func TestNewRunResetsSubscribersWhetherPresentOrAway(t *testing.T) {
	f := newFixture(t)
	f.store(begin("first"), say("old"))
	posts := f.subscribe(protocol.SubscribeParams{}).Posts
	rpctest.Call(f.Client, protocol.MethodNewRun, protocol.Target{})
	f.store(begin("second"), say("one"), say("two"))
	if posts = f.hold(posts, seqIs(2)); len(posts) != 2 || posts[0].Text != "one" {
		t.Errorf("a client holds %+v", posts)
	}
	about := func(run string) protocol.Subscription {
		return protocol.Subscription{Target: protocol.Target{Run: run}}
	}
	for _, stale := range []protocol.SubscribeParams{{Subscription: about("first"), PostsAfter: new(int64(1))}, {PostsAfter: new(int64(9))}} {
		if first := f.subscribe(stale); !first.Reset || len(first.Posts) != 2 {
			t.Errorf("%+v got %+v", stale, first)
		}
	}
	if first := f.subscribe(protocol.SubscribeParams{Subscription: about("second"), PostsAfter: new(int64(1))}); first.Reset || len(first.Posts) != 1 {
		t.Errorf("a current cursor got %+v", first)
	}
}

func TestSubscriptionOutlivesTheRemovalOfTheHome(t *testing.T) {
	f := newFixture(t)
	f.store(begin("first"), say("old"))
	posts := f.subscribe(protocol.SubscribeParams{}).Posts
	f.Must(os.RemoveAll(filepath.Dir(f.run.Dir)))
	f.AwaitView(func(view protocol.RunView) bool { return view.Seq == 0 })
	f.store(begin("second"), say("new"))
	f.hold(posts, func(post protocol.Post) bool { return post.Text == "new" })
}

func TestDamageIsReportedUntilItIsMended(t *testing.T) {
	f := newFixture(t)
	f.appendPosts(1, 3, "fine")
	f.subscribe(protocol.SubscribeParams{})
	sound, err := os.ReadFile(f.run.ThreadPath())
	f.Must(errors.Join(err, journal.WriteFile(f.run.ThreadPath(), append([]byte("oops\n"), sound...), 0o600)))
	if update := f.next(); !strings.Contains(update.Error, "thread.jsonl:1: damaged record") {
		t.Fatalf("got %+v", update)
	}
	f.Must(journal.WriteFile(f.run.ThreadPath(), sound, 0o600))
	update := rpctest.Await(f.Client, protocol.NotifyUpdate, func(update protocol.Update) bool { return update.Error == "" })
	if !update.Reset || len(update.Posts) != 3 || update.View == nil {
		t.Errorf("got %+v", update)
	}
}
